import Foundation
import PaginatorCore

/// A folder of compressed pages, under one byte limit for all the feeds in it.
///
/// Opening it reads no pages. Any number of instances and processes may share the folder. Its pages are kept out of
/// backups.
///
/// - A cut, changed, foreign or undecodable file is a miss for that page alone, and so is a page over 64 MiB
///   before compression, or one that a locked phone will not open.
/// - A writer that is killed leaves whole pages. No file lock is taken, and no reader sees part of a page.
/// - Files are private to the user. Their names are hashes, but their contents hold the scope and key. Only
///   files with the store's own names are deleted, and links are not followed.
/// - The store reads file times. Its privacy manifest declares that, with the reason C617.1.
///
/// A purge is on the disk before it returns:
///
/// | The purged group is | It deletes | The directory is then |
/// |---|---|---|
/// | The directory's | Every scope, but those that only another live group has opened | Closed |
/// | A paginator's, and the directory has none | The same | Open |
/// | A paginator's, and the directory has a live one | The scopes that it has opened | Open |
///
/// Every other opening of the folder is closed too, in any process, unless a live group in the purging
/// process uses it and has lost nothing. A closed directory reads nothing, and its writes fail.
public final class PageDirectory: Sendable {
  private let storage: PageStorage

  /// Opens a folder, creating it if need be.
  ///
  /// A limit that was lowered takes effect at the first write, or two seconds after opening. Every file and
  /// folder takes whole blocks, so on ext4 a scope of one small page takes 12 KiB.
  ///
  /// - Parameters:
  ///   - folder: Where the pages go, such as a folder in Caches. Other files in it are left alone.
  ///   - maxBytes: The limit on the disk that its files and folders take. The least recently read pages go first.
  ///   - group: The account. Paginators and shared items that use the directory are in this group too, and its
  ///     purge empties them all and closes the directory for good.
  ///   - config: The other settings.
  /// - Throws: `invalidConfig` for a bad argument, `storeFailed` if the folder cannot be made, and `purged`
  ///   if the group already is.
  public init(
    at folder: URL, maxBytes: Int, group: PaginatorGroup? = nil,
    config: PageDirectoryConfig = PageDirectoryConfig()
  ) throws {
    if let problem = Self.problem(folder: folder, maxBytes: maxBytes, config: config) {
      throw PaginatorError(.invalidConfig, reason: problem)
    }
    storage = try PageStorage(
      root: folder.standardizedFileURL.path, maxBytes: maxBytes, owner: group, config: config)
    if let group, !storage.erase(with: group) { throw PaginatorError(.purged) }
  }

  /// A store for one feed, in JSON.
  ///
  /// - Parameters:
  ///   - type: The type of the feed's items.
  ///   - scope: Names the feed, from general to particular, such as `["search", text]`. Any text will do.
  ///   - schemaVersion: Raise it when old pages would decode but mean something else. Pages of another
  ///     version are misses.
  public func store<Item: Codable>(for type: Item.Type, scope: [String], schemaVersion: Int = 1)
    -> FilePageStore<Item>
  {
    store(scope: scope, schemaVersion: schemaVersion, codec: JSONPageCodec())
  }

  /// A store for one feed, in the encoding of `codec`. Pages of another codec or version are misses.
  public func store<Item>(scope: [String], schemaVersion: Int = 1, codec: some PageCodec<Item>)
    -> FilePageStore<Item>
  {
    if let owner = storage.opening.owner { storage.opening.hold(FileNames.folder(for: scope), for: owner) }
    return FilePageStore(storage: storage, scope: scope, schemaVersion: schemaVersion, codec: codec)
  }

  /// Measures the directory, after bringing it within its limit.
  public func usage() async throws -> PageDirectoryUsage {
    try await perform { try $0.tidy() }
  }

  /// Deletes the pages of every scope that begins with the components of `prefix`. An empty prefix deletes all.
  /// Live paginators keep what they hold in memory or have yet to write.
  ///
  /// A folder's scope is learned from its pages. If all of them are damaged or in a newer format, they are
  /// deleted whatever the prefix.
  ///
  /// - Throws: `storeFailed` if a page that may be one of them is left, as on a locked device. The others are
  ///   deleted all the same.
  public func removeScopes(startingWith prefix: [String]) async throws {
    try await perform { try $0.removeScopes(startingWith: prefix) }
  }

  /// Like `store(for:scope:schemaVersion:)`, but the directory keeps no note of the scope. Another group's purge
  /// of the same folder thus does not spare it.
  @_spi(Siblings) public func unheldStore<Item: Codable>(scope: [String], schemaVersion: Int)
    -> FilePageStore<Item>
  {
    FilePageStore(storage: storage, scope: scope, schemaVersion: schemaVersion, codec: JSONPageCodec())
  }

  /// The scopes that have pages. It reads a header of each, on the calling thread.
  @_spi(Siblings) public func scopes() throws -> [[String]] { try storage.scopes() }

  /// Throws `purged` if a logout has closed it, in any process.
  @_spi(Siblings) public func checkIsOpen() throws { try storage.checkIsOpen() }

  /// Does to a directory that has no group what a purge would, on the calling thread.
  @_spi(Siblings) public func purgeAtOnce() throws {
    let group = PaginatorGroup()
    storage.opening.hold("", for: group)
    try storage.purge(for: group)
  }

  private func perform<Value: Sendable>(_ work: @escaping @Sendable (PageStorage) throws -> Value)
    async throws -> Value
  {
    try await withCheckedThrowingContinuation { [storage] continuation in
      storage.inBackground {
        continuation.resume(
          with: Result { try work(storage) }.mapError { PaginatorError(.storeFailed, underlyingError: $0) })
      }
    }
  }

  private static func problem(folder: URL, maxBytes: Int, config: PageDirectoryConfig) -> String? {
    if !folder.isFileURL { return "the folder of a PageDirectory must be a file URL" }
    if maxBytes < 1 { return "maxBytes is \(maxBytes), and must be positive" }
    let level = config.compressionLevel
    return (0...9).contains(level) ? nil : "compressionLevel is \(level), and must be from 0 to 9"
  }
}
