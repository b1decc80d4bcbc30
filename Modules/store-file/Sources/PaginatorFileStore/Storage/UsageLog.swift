import Foundation

/// An upper bound on a directory's size, shared by every process that writes there.
///
/// Each writer appends a line `+length` for a page, and each tidying starts the log anew with `=total`.
/// Appends need no lock, which matters on iOS: an app that is suspended holding a file lock in a shared
/// container is killed.
enum UsageLog {
  private static let maxLength = 16 << 10

  static func add(_ length: Int, in root: OpenFolder) throws { try append("+\(length)\n", in: root) }

  /// Comes before measuring, so that a page written meanwhile is counted twice rather than not at all.
  static func reset(in root: OpenFolder) throws { try root.removeFile(FileNames.usage) }

  static func setTotal(_ total: Int64, in root: OpenFolder) throws { try append("=\(total)\n", in: root) }

  /// Nil if the log is missing, damaged or long, so that the directory must be measured.
  static func bound(in root: OpenFolder) -> Int64? {
    guard let (file, status) = try? root.file(FileNames.usage), status.length < maxLength,
      let bytes = try? file.read(at: 0, count: status.length), bytes.contains(UInt8(ascii: "="))
    else { return nil }
    var (total, line) = (Int64(bytes.count), Int64(0))
    for byte in bytes {
      switch byte {
      case UInt8(ascii: "+"), UInt8(ascii: "="), UInt8(ascii: "\n"): (total, line) = (total + line, 0)
      case UInt8(ascii: "0")...UInt8(ascii: "9") where line < 1 << 44:
        line = line * 10 + Int64(byte - UInt8(ascii: "0"))
      default: return nil
      }
    }
    return total
  }

  private static func append(_ line: String, in root: OpenFolder) throws {
    try root.file(FileNames.usage, flags: O_WRONLY | O_APPEND | O_CREAT)?.file.write(Array(line.utf8))
  }
}
