import Foundation

/// An upper bound on a directory's size, shared by every process that writes there.
///
/// Each writer appends a line `+length` for a file, and each tidying starts the log anew with `=total`.
/// Appends need no lock, which matters on iOS: an app that is suspended holding a file lock in a shared
/// container is killed.
enum UsageLog {
  private static let maxLength = 16 << 10

  static func add(_ length: Int, in root: OpenFolder) throws { try append("+\(length)\n", in: root) }

  /// Comes before measuring, so that a page written meanwhile is counted twice rather than not at all.
  static func reset(in root: OpenFolder) throws { try root.removeFile(FileNames.usage) }

  /// The disk's figure is spelt `==4+0+9+6`. A release that knows only lengths adds up every number in the log,
  /// and so takes it for a few bytes.
  static func setTotal(_ total: Footprint, withDisk: Bool, in root: OpenFolder) throws {
    let disk = withDisk ? "==" + "\(total.disk)".map(String.init).joined(separator: "+") + "\n" : ""
    try append("=\(total.length)\n" + disk, in: root)
  }

  /// Room for what `setTotal` writes.
  static func allowance(withDisk: Bool) -> Int64 { withDisk ? 48 : 16 }

  /// Nil if the log is missing, damaged or long, so that the directory must be measured. The disk's bound is
  /// `max` after a tidying that left its figure out.
  static func bound(in root: OpenFolder) -> Footprint? {
    guard let (file, status) = try? root.file(FileNames.usage), status.length < maxLength,
      let bytes = try? file.read(at: 0, count: status.length)
    else { return nil }
    // A folder takes two more blocks at once when ext4 first indexes it.
    var bound = Footprint(
      length: Int64(bytes.count), disk: status.blocks(for: Int64(bytes.count)) + 2 * status.blockSize)
    var (totalCount, diskCount) = (0, 0)
    var (signs, number) = (0, Int64(0))
    for byte in bytes {
      switch byte {
      case UInt8(ascii: "=") where number == 0: signs += 1
      case UInt8(ascii: "+") where number == 0 || signs == 2: break
      case UInt8(ascii: "0")...UInt8(ascii: "9") where number < 1 << 44:
        number = number * 10 + Int64(byte - UInt8(ascii: "0"))
      case UInt8(ascii: "\n"):
        switch signs {
        // The file may have needed a new folder.
        case 0: bound += Footprint(length: number, disk: status.blocks(for: number) + status.blockSize)
        case 1: (bound.length, totalCount) = (bound.length + number, totalCount + 1)
        case 2: (bound.disk, diskCount) = (bound.disk + number, diskCount + 1)
        default: return nil
        }
        (signs, number) = (0, 0)
      default: return nil
      }
    }
    if diskCount != totalCount { bound.disk = .max }
    return totalCount > 0 ? bound : nil
  }

  private static func append(_ line: String, in root: OpenFolder) throws {
    try root.file(FileNames.usage, flags: O_WRONLY | O_APPEND | O_CREAT, protection: .unprotected)?.file
      .write(
        Array(line.utf8))
  }
}
