import Foundation
@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorFileStore

/// Where an account's actions are, one file for each. Nothing evicts them. Its calls do their work before they return.
protocol ActionShelf: Sendable {
  func names() throws -> [String]
  /// Nil if there is no such file.
  func read(_ name: String) throws -> Data?
  /// With nil, it deletes the file.
  func write(_ data: Data?, as name: String) throws
  /// Throws `purged` if the user has logged out in another process.
  func checkIsOpen() throws
  func erase() throws
}

struct DiskActionShelf: ActionShelf {
  let folder: DurableFolder
  /// A logout closes it, in every process.
  let places: PageDirectory
  /// Whether the same user has signed in again, which finishes this logout first.
  let isLogOutFinished: @Sendable () -> Bool

  func names() throws -> [String] { try folder.names() }

  func read(_ name: String) throws -> Data? { try folder.read(name) }

  func write(_ data: Data?, as name: String) throws {
    guard let data else { return try folder.remove([name]) }
    try folder.write(data, as: name, check: checkIsOpen)
  }

  func checkIsOpen() throws { try places.checkIsOpen() }

  func erase() throws {
    // The next sign-in saves nothing until this logout is finished, so names from before the check are never its own.
    let names = try folder.names()
    if !isLogOutFinished() { try folder.remove(names) }
  }
}

struct MemoryActionShelf: ActionShelf {
  private let files = Locked<[String: Data]>([:])

  func names() -> [String] { files.withLock { Array($0.keys) } }

  func read(_ name: String) -> Data? { files.withLock { $0[name] } }

  func write(_ data: Data?, as name: String) { files.withLock { $0[name] = data } }

  func checkIsOpen() {}

  func erase() { files.withLock { $0 = [:] } }
}
