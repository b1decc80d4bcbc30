import Foundation

/// The paths that have been synced. `Sendable` is guarded by `lock`.
final class SyncSpy: @unchecked Sendable {
  static let shared = SyncSpy()
  private let lock = NSLock()
  private var paths: [String] = []

  func note(_ path: String) { lock.withLock { paths.append(path) } }

  func take() -> [String] {
    lock.withLock {
      defer { paths = [] }
      return paths
    }
  }
}

#if os(Linux)
  /// The store is linked into this program, and so calls this in place of the system's.
  @_cdecl("fsync") public func notingSync(_ descriptor: Int32) -> Int32 {
    let path = try? FileManager.default.destinationOfSymbolicLink(atPath: "/proc/self/fd/\(descriptor)")
    SyncSpy.shared.note(path ?? "?")
    return fdatasync(descriptor)
  }
#endif
