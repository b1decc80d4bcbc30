import PaginatorAsync

/// The pages beyond the one that an edge is loading, asked for at the same time. A fill that comes to one of their
/// keys takes that request over, so they go in in order, and ``SeamRule`` judges each seam as usual.
struct Lookahead<Item: Sendable> {
  typealias Reply = Result<PaginatorPage<Item>, PaginatorError>

  private struct Page {
    var demand: Demand
    var reply: Reply?
  }

  /// Nearest first.
  private var pages = Sides<[Page]>([])
  /// Replies that came before the fills which have now taken them over.
  private var dueReplies: [(Reply, ticket: Int)] = []

  /// Up to `count` keys that should follow `key`, which leads on from `edge`. There are none unless keys are
  /// numbered, and a total or an overlap would show that rows have slid between two replies.
  static func keys<ID>(
    after key: String, from edge: PaginatorPage<Item>, count: Int, context: ListContext<Item, ID>
  ) -> [String] {
    guard count > 0, context.traits.isPositional, let numbering = context.traits.numbering,
      edge.totalCount != nil || context.traits.checksOverlap,
      let first = Int(context.firstKey), let own = Int(edge.key), let next = Int(key), own != next,
      [first, own, next].allSatisfy((0...Int.max / 4).contains)
    else { return [] }
    let length = (numbering == .offsets ? edge.totalCount : edge.totalPages) ?? .max
    let numbers = sequence(first: next) { $0 + (next - own) }.dropFirst().prefix(count)
    let valid = first..<first + min(max(length, 0), Int.max / 4)
    return Array(numbers).prefix(while: valid.contains).map(String.init)
  }

  /// Asks for those of `keys` that are not under way.
  mutating func load<ID>(
    _ keys: [String], at side: PageDirection, _ policy: PageCachePolicy,
    in dispatch: inout LoadDispatch<Item>,
    _ context: ListContext<Item, ID>
  ) {
    for key in keys.dropFirst(pages[side].count) {
      let flight = dispatch.fetch(key, policy, isUrgent: false, context)
      pages[side].append(Page(demand: Demand(isUrgent: false, flight: flight)))
    }
  }

  /// Keeps a reply until a fill comes for it, and gives the time when it was asked for. Nil if it is for no such page.
  mutating func hold(_ reply: Reply, ticket: Int) -> Duration? {
    for side in PageDirection.both {
      guard
        let index = pages[side].firstIndex(where: { $0.demand.flight?.ticket == ticket && $0.reply == nil })
      else { continue }
      pages[side][index].reply = reply
      return pages[side][index].demand.flight?.sentAt
    }
    return nil
  }

  /// Gives a fill the nearest page's request, if that is for `key`. Any other key shows that the fill has gone
  /// another way, which cancels them all. Returns false if the fill must make a request of its own.
  mutating func handOver(
    _ key: String?, at side: PageDirection, to demand: inout Demand, in dispatch: inout LoadDispatch<Item>
  ) -> Bool {
    guard let key, let flight = pages[side].first?.demand.flight, flight.request?.key == key else {
      cancel(at: side, in: &dispatch)
      return false
    }
    let page = pages[side].removeFirst()
    // A page that failed while nobody waited for it is asked for again.
    if case .failure = page.reply { return false }
    demand.flight = flight
    if let reply = page.reply {
      dueReplies.append((reply, flight.ticket))
    } else if demand.isUrgent {
      dispatch.raise(demand)
    }
    return true
  }

  mutating func takeDueReply() -> (Reply, ticket: Int)? { dueReplies.popLast() }

  mutating func cancel(at side: PageDirection, in dispatch: inout LoadDispatch<Item>) {
    for page in pages[side] { dispatch.cancel(page.demand) }
    pages[side] = []
  }
}
