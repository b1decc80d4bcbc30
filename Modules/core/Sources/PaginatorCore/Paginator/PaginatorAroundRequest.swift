/// Asks for a page and its neighbours.
public struct PaginatorAroundRequest: Hashable, Sendable {
  /// The key of the page in the middle.
  public var key: String
  /// How many items to ask for in each page.
  public var pageSize: Int
  /// How many neighbours to load each way, from 0 to 100.
  public var depthLevel = 1
  /// Which ways to go.
  public var direction = PageDirections.all
  /// The priority of the key's page.
  public var keyPriority = PaginatorPriority.high
  /// The priority of the neighbours, which are prefetches.
  public var aroundPriority = PaginatorPriority.low
  /// Which cached pages will do.
  public var cachePolicy = PageCachePolicy.standard

  /// Creates a request for a page and one neighbour each way.
  public init(key: String, pageSize: Int) {
    self.key = key
    self.pageSize = pageSize
  }
}

/// One step of `fetchAround`: a page, a failure, or the end.
public struct PaginatorAroundEvent<Item: Sendable>: Sendable {
  /// The page or the failure. Nil in the last event.
  public var result: Result<PaginatorPage<Item>, PaginatorError>?
  /// How many pages from the key's page: negative before it, positive after it.
  public var distance = 0

  /// Creates an event. With nil, it is the last one.
  public init(_ result: Result<PaginatorPage<Item>, PaginatorError>?) { self.result = result }

  /// The page, if one arrived.
  public var page: PaginatorPage<Item>? { try? result?.get() }
  /// The failure that ended a direction, or at distance 0 the whole walk.
  public var error: PaginatorError? { result?.failure }
  /// Whether this is the last event.
  public var isFinished: Bool { result == nil }
}

extension PaginatorAroundEvent: Equatable where Item: Equatable {}
