import Foundation

/// A folder of small files that are no cache: nothing is evicted, and each change is on the disk when it returns.
/// It works on the calling thread.
@_spi(Siblings) public struct DurableFolder: Sendable {
  private let path: String
  private let protection: PageFileProtection?

  /// The folder is made with its first file.
  public init(at folder: URL, protection: PageFileProtection? = nil) {
    path = folder.standardizedFileURL.path
    self.protection = protection
  }

  /// What it holds, in no order.
  public func names() throws -> [String] { try existing()?.names() ?? [] }

  /// Nil if there is no such file.
  public func read(_ name: String) throws -> Data? {
    try existing()?.file(name).map { Data(try $0.file.read(at: 0, count: $0.status.length)) }
  }

  /// Replaces a file in one step. `check` runs just before that, and may throw to call it off.
  public func write(_ data: Data, as name: String, check: () throws -> Void) throws {
    try OpenFolder.making(path: path, syncs: true).replace(name, with: Array(data), protection: protection) {
      _ in
      try check()
    }
  }

  /// Deletes files.
  public func remove(_ names: [String]) throws {
    guard !names.isEmpty, let folder = try existing() else { return }
    for name in names { try folder.removeFile(name) }
    try folder.sync()
  }

  private func existing() throws -> OpenFolder? { try OpenFolder(path: path, syncs: true) }
}
