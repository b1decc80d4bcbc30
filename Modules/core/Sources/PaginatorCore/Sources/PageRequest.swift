import Foundation

/// What a paginator asks of its source, in one attempt.
public struct PageRequest<Item: Sendable>: Sendable {
  /// The page's key.
  public var key: String
  /// How many items to give.
  public var pageSize: Int
  /// The highest priority among the fetches that are waiting.
  public var priority = PaginatorPriority.high
  /// Whether only prefetches are waiting.
  public var isPrefetch = false
  /// The number of this attempt, from 1.
  public var attempt = 1
  /// The same in every attempt of one request, and different between requests.
  public var idempotencyKey: String
  /// When this attempt began, on the paginator's clock. Count an expiry from here.
  public var requestedAt: Date
  /// The cached page that is to be replaced. If the server says that it is unchanged, give it back.
  public var stalePage: PaginatorPage<Item>?
  /// Reports something that is no failure, such as a skipped item, as a `notice` event.
  public var notify: @Sendable (String) -> Void = { _ in }
  /// Says why the page cannot be cached. A paginator with a store reports the first such reason as a
  /// `notice`.
  @_spi(Siblings) public var explainUncachedPage: @Sendable (String) -> Void = { _ in }
  /// Nil if no paginator has sent it.
  var caller: PageRequestCaller?
  /// Whether a source that offers an overlap is to read the row before the page too.
  var wantsOverlap = false
  /// Whether the caller asks a backfilled source for its downloads itself, as a list does.
  @_spi(Siblings) public var asksForBatches = false

  /// Creates a first attempt.
  public init(key: String, pageSize: Int) {
    self.init(key: key, pageSize: pageSize, idempotencyKey: IdempotencyKeys.next(), requestedAt: Date())
  }

  init(key: String, pageSize: Int, idempotencyKey: String, requestedAt: Date) {
    self.key = key
    self.pageSize = pageSize
    self.idempotencyKey = idempotencyKey
    self.requestedAt = requestedAt
  }

  /// The same request for items of another type, with no stale page.
  @_spi(Siblings) public init(like other: PageRequest<some Sendable>) {
    self.init(
      key: other.key, pageSize: other.pageSize, idempotencyKey: other.idempotencyKey,
      requestedAt: other.requestedAt)
    (priority, isPrefetch, attempt) = (other.priority, other.isPrefetch, other.attempt)
    (notify, explainUncachedPage, caller) = (other.notify, other.explainUncachedPage, other.caller)
    wantsOverlap = other.wantsOverlap
    asksForBatches = other.asksForBatches
  }

  /// The waits that servers have asked of the paginator's group.
  @_spi(Siblings) public var serverWaits: ServerWaits? { caller?.serverWaits }

  /// A paginator never sends such a request, but an app can call a source itself.
  var problem: PaginatorError? { PaginatorFetchRequest(key: key, pageSize: pageSize).problem }
}

/// What a source that calls other sources needs to know of its paginator.
struct PageRequestCaller: Sendable {
  let clock: any PaginatorClock
  let attemptTimeout: Duration?
  /// Changes with each clear and invalidation. A source that keeps rows between requests must then drop them.
  let cacheVersion: Int
  let serverWaits: ServerWaits
  /// Set if a list shows the feed, and so keeps only one row for each ID.
  var identity: ItemIdentity?
}

/// Gives an item's ID, without the item's type.
@_spi(Siblings) public final class ItemIdentity: Hashable, Sendable {
  let id: @Sendable (Any) -> AnyHashable?

  /// Creates an identity from a closure, which gives nil for an item of another type.
  public init(_ id: @escaping @Sendable (Any) -> AnyHashable?) { self.id = id }

  /// Whether they are one object.
  public static func == (left: ItemIdentity, right: ItemIdentity) -> Bool { left === right }

  /// Hashes the object's address.
  public func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}
