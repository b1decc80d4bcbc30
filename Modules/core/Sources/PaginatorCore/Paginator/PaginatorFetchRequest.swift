/// What a caller asks of a paginator.
public struct PaginatorFetchRequest: Hashable, Sendable {
  /// The page's key, of at most 8 KiB.
  public var key: String
  /// How many items to ask for, from 1 to 10,000.
  public var pageSize: Int
  /// How soon the source is called when calls have to queue.
  public var priority = PaginatorPriority.high
  /// Which cached pages will do.
  public var cachePolicy = PageCachePolicy.standard
  /// Whether nobody is waiting yet. A prefetch can be paused, and never takes the last free permit.
  public var isPrefetch = false
  /// How the caller tells items apart, so that a merged source can report two rows with one ID.
  @_spi(Siblings) public var identity: ItemIdentity?
  /// Whether a source that offers an overlap is to read the row before the page too.
  @_spi(Siblings) public var wantsOverlap = false
  /// Whether the caller asks a backfilled source for its downloads itself, as a list does.
  @_spi(Siblings) public var asksForBatches = false

  /// Creates a request at high priority.
  public init(key: String, pageSize: Int) {
    self.key = key
    self.pageSize = pageSize
  }

  var problem: PaginatorError? {
    if key.utf8.count > 8192 {
      return PaginatorError(
        .invalidKey, key: String(key.unicodeScalars.prefix(64)),
        reason: "it has \(key.utf8.count) bytes, and the limit is 8,192")
    }
    return (1...10_000).contains(pageSize)
      ? nil : PaginatorError(.invalidPageSize, key: key, reason: "it is \(pageSize)")
  }
}
