import PaginatorAsync

/// The pages that are being loaded by index, and those that have failed. Each lasts only while it is wanted.
struct SlotRequests<Item: Sendable, ID: Hashable & Sendable> {
  /// Indexes to load, and whether someone waits for them.
  typealias Want = (indexes: Range<Int>, isUrgent: Bool)

  struct Request {
    let span: Range<Int>
    var demand: Demand
    var error: PaginatorError?
  }

  /// A server that gives a row or two at a time must not get hundreds of requests at once.
  private static var mostInFlight: Int { 16 }

  var dispatch = LoadDispatch<Item>()
  private var requests: [Request] = []

  var isLoading: Bool { requests.contains { $0.error == nil } }

  func state(of span: Range<Int>) -> (isLoading: Bool, error: PaginatorError?) {
    let own = requests.filter { $0.span.overlaps(span) }
    return (own.contains { $0.error == nil }, own.lazy.compactMap(\.error).first)
  }

  /// Asks for the indexes that are not loaded, and cancels every other request. `loadedEnd` gives the end of the
  /// loaded indexes from one on, or nil if that one is not. A cached page begins at `savedStart`.
  mutating func load(
    _ wants: [Want], grid: PageGrid, savedStart: Int? = nil, loadedEnd: (Int) -> Int?,
    policy: (Range<Int>) -> PageCachePolicy,
    context: ListContext<Item, ID>
  ) {
    var (left, kept) = (requests, [Request]())
    var new: [(key: String, place: Int)] = []
    for (indexes, isUrgent) in wants {
      var index = indexes.lowerBound
      while index < indexes.upperBound, kept.count(where: { $0.error == nil }) < Self.mostInFlight {
        if let end = loadedEnd(index) ?? kept.first(where: { $0.span.contains(index) })?.span.upperBound {
          index = end
        } else if let place = left.firstIndex(where: { $0.span.contains(index) }) {
          kept.append(left.remove(at: place))
          if isUrgent { hasten(&kept[kept.count - 1]) }
        } else {
          let start = grid.page(holding: index).span.lowerBound
          let page = grid.page(
            holding: index, skippingEarlierRows: index == savedStart || loadedEnd(start) != nil)
          new.append((page.key, kept.count))
          kept.append(Request(span: page.span, demand: Demand(isUrgent: isUrgent, firstTick: context.tick)))
        }
      }
    }
    // First, so that the new ones find the paginator's slots free.
    for request in left where request.error == nil { dispatch.cancel(request.demand) }
    for (key, place) in new {
      kept[place].demand.flight = dispatch.fetch(
        key, policy(kept[place].span), isUrgent: kept[place].demand.isUrgent, context)
    }
    requests = kept
  }

  /// Ends the request that a reply is for. Nil if it was cancelled.
  mutating func claim(_ ticket: Int) -> Request? {
    guard let place = requests.firstIndex(where: { $0.error == nil && $0.demand.flight?.ticket == ticket })
    else { return nil }
    dispatch.cancel(requests[place].demand)
    return requests.remove(at: place)
  }

  /// It is not repeated until the app retries, or the reader has left and come back.
  mutating func fail(_ request: Request, with error: PaginatorError) {
    requests.append(Request(span: request.span, demand: request.demand, error: error))
  }

  /// Whether a request that was made no later than `tick` is still out for some of these indexes.
  func isLoading(in span: Range<Int>, since tick: Int) -> Bool {
    requests.contains { $0.error == nil && $0.span.overlaps(span) && $0.demand.firstTick <= tick }
  }

  /// Gives the indexes that had failed.
  @discardableResult
  mutating func forgetFailures(in span: Range<Int> = 0..<Int.max) -> [Range<Int>] {
    let hasFailed = { (request: Request) in request.error != nil && request.span.overlaps(span) }
    defer { requests.removeAll(where: hasFailed) }
    return requests.filter(hasFailed).map(\.span)
  }

  mutating func cancelAll() {
    for request in requests { dispatch.cancel(request.demand) }
    requests = []
  }

  private mutating func hasten(_ request: inout Request) {
    guard request.error == nil, !request.demand.isUrgent else { return }
    request.demand.isUrgent = true
    dispatch.raise(request.demand)
  }
}
