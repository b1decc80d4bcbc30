import PaginatorCore

/// The settings of a ``PageDirectory``.
public struct PageDirectoryConfig: Sendable {
  /// zlib's level, from 0 to 9. Higher levels make smaller files, and take longer to write.
  public var compressionLevel = 6
  /// Whether each write, invalidation and delete reaches the disk before it succeeds. Without that, a power cut
  /// can undo a recent one, but never leaves part of a page to be read. A purge is always synced.
  public var syncsWrites = false
  /// The protection class of the pages that are written from now on. With nil, they take the app's default.
  ///
  /// Stale marks, the purge mark and the usage log hold only numbers, and are never protected. The code for
  /// protection, backups and syncing on Apple platforms has not been built or run on one.
  public var fileProtection: PageFileProtection?
  /// The clock by which reads are ordered. Give it the paginators' clock.
  public var clock: any PaginatorClock = .system

  /// Creates the default settings.
  public init() {}
}

/// How much a ``PageDirectory`` holds.
public struct PageDirectoryUsage: Hashable, Sendable {
  /// The total length of the pages' files.
  public var byteCount = 0
  /// The bytes in the blocks that the directory's files and folders take, or 0 if it has no pages. `maxBytes`
  /// limits this.
  public var diskByteCount = 0
  /// The number of pages.
  public var pageCount = 0

  /// Creates the usage of an empty directory.
  public init() {}
}
