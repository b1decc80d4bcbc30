import PaginatorCore

/// A download, which a list asks a backfilled source for under a key of its own. The reply has no rows.
///
/// The list pages the table like any other feed, so that the table's end still shows which rows are gone. Only a reader who
/// nears that end, or a refresh, has it ask for a batch.
@_spi(Siblings) public enum Batch: Equatable, Sendable {
  /// The newest rows.
  case newest
  /// The rows after the table's last. It is skipped if a download has ended since the table was read.
  case next(afterDownloads: Int)

  static var metadataName: String { "paginator.batch" }
  static var noneLeft: String { "none" }
  private static var prefix: String { "paginator.download:" }

  /// Nil for the key of a page.
  public init?(key: String) {
    guard key.utf8.starts(with: Self.prefix.utf8) else { return nil }
    self = Int(key.dropFirst(Self.prefix.count)).map { .next(afterDownloads: $0) } ?? .newest
  }

  /// The batch that follows a table's last page. Nil if the server has no more.
  public init?(after page: PaginatorPage<some Sendable>) {
    let mark = page.metadata[Self.metadataName]
    guard mark != Self.noneLeft else { return nil }
    self = mark.flatMap(Batch.init(key:)) ?? .next(afterDownloads: -1)
  }

  /// The key to ask for.
  public var key: String {
    if case .next(let count) = self { "\(Self.prefix)\(count)" } else { Self.prefix + "newest" }
  }
}
