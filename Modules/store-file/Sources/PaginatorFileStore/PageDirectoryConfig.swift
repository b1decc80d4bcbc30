import PaginatorCore

/// The settings of a ``PageDirectory``.
public struct PageDirectoryConfig: Sendable {
  /// zlib's level, from 0 to 9. Higher levels take longer, and on typical pages save no disk blocks.
  public var compressionLevel = 1
  /// Whether each page is synced to the disk. Without that, a power cut can lose a recent page, but it then
  /// reads as a miss, never as a wrong page.
  public var syncsWrites = false
  /// The clock by which reads are ordered. Give it the paginators' clock.
  public var clock: any PaginatorClock = .system

  /// Creates the default settings.
  public init() {}
}

/// How much a ``PageDirectory`` holds.
public struct PageDirectoryUsage: Hashable, Sendable {
  /// The total length of the pages' files.
  public var byteCount = 0
  /// The number of pages.
  public var pageCount = 0

  /// Creates the usage of an empty directory.
  public init() {}
}
