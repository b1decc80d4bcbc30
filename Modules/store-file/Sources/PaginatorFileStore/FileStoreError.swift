import Foundation

/// What is wrong with a file or a folder. It names no scope or key, since those hold search text and cursors.
struct FileStoreError: Error, CustomStringConvertible {
  let description: String
  /// The system's error number, if a system call failed.
  var code: Int32?

  init(_ description: String) { self.description = description }

  init(failedTo action: String, code: Int32 = errno) {
    description = "could not \(action): \(String(cString: strerror(code)))"
    self.code = code
  }

  static func damaged(_ how: String) -> Self { Self("a page file is damaged: \(how)") }
}
