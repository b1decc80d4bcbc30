import Foundation

/// What is wrong with a file or a folder. It names no scope or key, since those hold search text and cursors.
struct FileStoreError: Error, CustomStringConvertible {
  private let text: String
  /// The system's error number, if a system call failed.
  private(set) var code: Int32?

  init(_ description: String) { text = description }

  init(failedTo action: String, code: Int32 = errno) {
    text = action
    self.code = code
  }

  /// Most such errors only say that a file is absent, and are never read.
  var description: String { code.map { "could not \(text): \(String(cString: strerror($0)))" } ?? text }

  static func damaged(_ how: String) -> Self { Self("a page file is damaged: \(how)") }
}
