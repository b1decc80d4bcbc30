import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The rows that a source puts first in every reply. They say nothing of where a page lies.
///
/// Two replies to different keys that begin alike and then differ show them. Each later reply must bear them out.
struct Pins<ID: Hashable & Sendable> {
  private struct Reply {
    let key: String
    let ids: [ID]
    let isLast: Bool
  }

  private(set) var ids: [ID] = []
  private var lastReply: Reply?

  func contains(_ id: ID) -> Bool { ids.contains(id) }

  mutating func learn<Item>(from page: PageOutline<Item, ID>, traits: PageKeyTraits) {
    let reply = Reply(
      key: page.key, ids: page.readIDs, isLast: traits.isPositional && page.page.nextKey == nil)
    let borneOut = Self.commonStart(ids, reply.ids)
    // The app may have put a row before them.
    guard !reply.ids.isEmpty, !page.page.isEdited || borneOut == ids else { return }
    ids = borneOut.isEmpty ? lastReply.map { Self.pins(in: reply, and: $0, traits) } ?? [] : borneOut
    lastReply = reply
  }

  private static func pins(in first: Reply, and second: Reply, _ traits: PageKeyTraits) -> [ID] {
    let shared = commonStart(first.ids, second.ids)
    // A reply with nothing else is a page cut short, unless it lies past the feed's end.
    guard first.key != second.key, !shared.isEmpty, first.ids.last != second.ids.last,
      [first, second].allSatisfy({ $0.ids.count > shared.count || $0.isLast })
    else { return [] }
    // Replies that go on to share more begin at the same place. One more row may be the one before a page.
    let others = Set(first.ids).intersection(second.ids).count - shared.count
    return others <= (traits.isPositional ? 1 : 0) ? shared : []
  }

  private static func commonStart(_ first: [ID], _ second: [ID]) -> [ID] {
    var count = 0
    while count < min(first.count, second.count), first[count] == second[count] { count += 1 }
    return Array(first.prefix(count))
  }
}
