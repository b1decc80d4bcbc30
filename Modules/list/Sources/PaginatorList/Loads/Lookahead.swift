import PaginatorAsync

/// The pages beyond the one that an edge is loading, asked for at the same time. A fill that comes to one of their
/// keys takes that request over, so they go in in order, and ``SeamRule`` judges each seam as usual.
struct Lookahead<Item: Sendable> {
  struct Page {
    var demand: Demand
    var reply: Result<PaginatorPage<Item>, PaginatorError>?
  }

  /// Nearest first.
  private(set) var pages: [Page] = []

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

  mutating func add(_ demand: Demand) { pages.append(Page(demand: demand)) }

  /// Keeps a reply until a fill comes for it, and gives the time when it was asked for. Nil if it is for no such page.
  mutating func hold(_ reply: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int) -> Duration? {
    guard let index = pages.firstIndex(where: { $0.demand.flight?.ticket == ticket && $0.reply == nil })
    else { return nil }
    pages[index].reply = reply
    return pages[index].demand.flight?.sentAt
  }

  /// The nearest page, if it has this key.
  mutating func take(key: String) -> Page? {
    pages.first?.demand.flight?.request?.key == key ? pages.removeFirst() : nil
  }

  mutating func cancel(in dispatch: inout LoadDispatch<Item>) {
    for page in pages { dispatch.cancel(page.demand) }
    pages = []
  }
}
