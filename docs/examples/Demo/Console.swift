import Foundation

/// Standard output for results, and standard error for everything else.
enum Console {
  /// Nobody reads standard output any more.
  struct Closed: Error {}

  struct WriteFailed: Error, CustomStringConvertible {
    let code: Int32
    var description: String { "cannot write the output: \(String(cString: strerror(code)))" }
  }

  /// Makes a closed pipe an error to handle, instead of a signal that kills the process.
  static func prepare() { signal(SIGPIPE, SIG_IGN) }

  /// Prints a line at once. Unlike `Swift.print`, it reports failure, so a full disk is not taken for success.
  static func print(_ line: String) throws { try send(line + "\n", to: STDOUT_FILENO) }

  /// Prints a line on standard error. If that fails, there is nowhere left to say so.
  static func note(_ line: String) { try? send("demo: \(line)\n", to: STDERR_FILENO) }

  private static func send(_ text: String, to descriptor: Int32) throws {
    var rest = Array(text.utf8)[...]
    while !rest.isEmpty {
      let (count, code) = rest.withUnsafeBytes { (write(descriptor, $0.baseAddress, $0.count), errno) }
      if count >= 0 {
        rest = rest.dropFirst(count)
      } else if code == EPIPE {
        throw Closed()
      } else if code != EINTR {
        throw WriteFailed(code: code)
      }
    }
  }
}
