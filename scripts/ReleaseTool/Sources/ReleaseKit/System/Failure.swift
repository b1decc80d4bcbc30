/// Something that is wrong, and how to mend it.
struct Problem: CustomStringConvertible {
  let description: String

  init(_ fault: String, mend: String) { description = "\(fault)\n  Mend: \(mend)" }
}

/// Why a command stopped.
struct Failure: Error, CustomStringConvertible {
  let description: String
  var status: Int32 = 1

  init(_ description: String) { self.description = description }

  init(usage description: String) {
    self.description = description + " See --help."
    status = 2
  }
}

extension [Problem] {
  func throwIfAny() throws {
    guard !isEmpty else { return }
    throw Failure("\(count) problem\(count == 1 ? "" : "s"):\n" + map { "- \($0)" }.joined(separator: "\n"))
  }
}
