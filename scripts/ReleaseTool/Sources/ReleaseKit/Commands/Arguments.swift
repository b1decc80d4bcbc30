/// A command line: flags, options with a value, and plain words.
struct Arguments {
  private(set) var flags: Set<String> = []
  private(set) var options: [String: String] = [:]
  private(set) var words: [String] = []

  init(_ arguments: [String], flags known: Set<String> = [], options valued: Set<String> = []) throws {
    var rest = arguments[...]
    while let argument = rest.popFirst() {
      let parts = argument.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(
        String.init)
      if known.contains(argument) {
        flags.insert(argument)
      } else if valued.contains(parts[0]) {
        guard let value = parts.count == 2 ? parts[1] : rest.popFirst(), !value.isEmpty, !value.hasPrefix("-")
        else {
          throw Failure(usage: "\(parts[0]) needs a value.")
        }
        options[parts[0]] = value
      } else if argument.hasPrefix("-") {
        throw Failure(usage: "There is no option \(argument).")
      } else {
        words.append(argument)
      }
    }
  }
}

extension BOM {
  func modules(named names: [String]) throws -> [Module] {
    try names.map { name in
      guard let module = self[name] else {
        throw Failure(
          usage: "There is no module \(name.quoted). The modules are \(modules.map(\.name).listed).")
      }
      return module
    }
  }
}
