import Foundation
import PaginatorAsync

/// What a table tells a list.
indirect enum ItemChange<Item: Sendable, ID: Hashable & Sendable> {
  /// `isOfCachedRow` says that the list's feed has the row, though the list does not hold it.
  case committed(ListEdit<Item, ID>, valueDate: Date, isOfCachedRow: Bool = false, origin: RowOrigin = .app)
  /// A row that the list holds has a newer value.
  case value(ID, ItemVersion<Item>)
  /// With nil, nothing is pending on the row any more.
  case pending(ID, PendingRow<Item>?)
  /// A row that is to show at an end until the list gets to that end, or to the row.
  case sent(Item, ID, PendingRow<Item>.Insert, valueDate: Date)
  /// A pending insert takes a place among the rows, gets another ID there, or leaves.
  case draft(ListEdit<Item, ID>)
  /// These rows hold an item that has changed.
  case touched(Set<ID>)
  /// The table has another filter.
  case filter
  /// The table's rows hold items of another kind.
  case links
  /// The page that has this place is to be asked for again.
  case doubtPlace(InsertionTarget<ID>)

  /// The row's value is to be asked for again.
  static func doubt(_ id: ID) -> Self { .doubtPlace(.beside(id, .forward)) }
}

/// Where an inserted row comes from.
enum RowOrigin: Equatable {
  case app
  /// The user has just sent it.
  case draft
  /// The server has pushed it. In an ordered feed it may be an old row that has risen.
  case push(leavesOldPlace: Bool)

  var isPush: Bool { self != .app && self != .draft }
}

/// Ties a list, for one of its feeds, to that feed's table. `Sendable` is guarded by the table's lock.
final class TableMember<Item: Sendable, ID: Hashable & Sendable>: @unchecked Sendable {
  let paginator: any Paginator<Item>
  let clock: any PaginatorClock
  let feed: FeedEdits<Item, ID>
  let table: ItemTable<Item, ID>
  weak var list: ListRuntime<Item, ID>?
  /// Its number in the table. All the rows that it alone holds share this one array.
  var numbers = [0]
  /// What the list takes in its next turn.
  var news: [ItemChange<Item, ID>] = []
  /// Of the paginator's invalidations and its purge.
  var observation: PaginatorExecution?

  init(of feed: FeedEdits<Item, ID>, paginator: any Paginator<Item>) {
    self.feed = feed
    table = feed.table
    self.paginator = paginator
    clock = paginator.clock
  }

  var number: Int { numbers[0] }

  /// Nil unless the list shows this feed now.
  var content: ListContent<Item, ID>? { list?.table === table ? list?.content(showing: self) : nil }

  /// Likewise, and only once it holds pages of this feed.
  var loadedContent: ListContent<Item, ID>? { content.flatMap { $0.hasLoaded ? $0 : nil } }

  /// A list that has switched to another table cannot be asked, and may still show the row.
  func holds(_ id: ID) -> Bool { list.map { $0.table !== table || $0.holds(id, of: self) } ?? false }

  func leave() {
    table.whenFree { [self] in
      table.edit { table.remove(self) }
      if let observation = observation.take() { Visit.afterwards(observation.cancel) }
    }
  }

  /// One end of the feed, as well as the list knows it.
  func edge(_ side: PageDirection) -> FeedEdge {
    FeedEdge(
      side, of: loadedContent?.machine, firstKey: paginator.firstKey, traits: paginator.keyTraits)
  }

  /// A row that shows beyond the loaded ones has no place among them yet, so beside it means at its end.
  func target(at place: PagedListPlace<ID>) -> InsertionTarget<ID> {
    guard let anchor = place.anchor else { return .edge(edge(place.side)) }
    let isAmongRows = content?.holds(anchor) == true
    let side = isAmongRows ? nil : content?.pending.insert(of: anchor)?.side
    return side.map { .edge(edge($0)) } ?? .beside(anchor, place.side)
  }

  /// Whether the feed is known to have a row.
  func feedHas(_ id: ID) -> Bool {
    guard !holds(id) else { return true }
    guard table.values[id]?.version.isRemoved != true else { return false }
    return feed.placements.last(of: id).map { $0.version.item != nil } ?? (feed.cachedVersion(of: id) != nil)
  }
}
