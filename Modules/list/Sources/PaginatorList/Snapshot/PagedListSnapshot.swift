import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Everything that a screen needs of a list at one moment.
public struct PagedListSnapshot<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  /// Tells lists apart, since row versions mean something only within one.
  final class Lineage: Sendable {}

  /// The visible items. Their IDs are unique.
  public let items: PagedItems<Item, ID>
  /// The number of items in the whole feed, if the source says. Filters and pending edits do not change it.
  public var totalCount: Int?
  /// The state of the first load, and of every refresh, jump and switch.
  public var refresh = PagedLoadState()
  /// The state of the edge before the first item.
  public var previous = PagedLoadState()
  /// The state of the edge after the last item.
  public var next = PagedLoadState()
  /// Whether a page of the feed has arrived.
  public var hasLoaded = false
  /// Whether items in view are out of date: from a stale page, or kept from before a switch. Until a row has
  /// appeared, every item counts.
  public var isStale = false
  /// The places where items may be missing, each with an ID to fill it by and a state of its own.
  public var gaps: [PagedListGap] {
    get { gapList.gaps { items.tree?.place(of: $0).rowsBefore ?? 0 } }
    set { gapList = GapList(fixed: newValue) }
  }
  /// The sources of a `MergedDataSource` whose items are missing, by their indexes, and why. `retry` asks
  /// them again.
  public var leftOutSources: [Int: PaginatorError] = [:]
  /// How many new items wait for `revealStaged`.
  public var stagedCount = 0
  /// How many loaded items the filter hides.
  public var hiddenCount = 0
  /// The item to keep in view: that of a jump or reopening, or the first in view when rows have come or gone
  /// above it.
  public var anchor: ID?
  /// Changes whenever the app should scroll: to `anchor`, or with none to where the list opens.
  public var anchorVersion = 0
  /// The slot of `anchor`, if it shows.
  public var anchorSlot: Int?
  var placeholders = Placeholders()
  var gapList = GapList()
  var pageExtra: PageExtra?
  let lineage: Lineage

  /// Creates a snapshot for a preview or a test. Of items with one ID, the first is kept.
  public init(_ items: [Item], id: (Item) -> ID) {
    var seen: Set<ID> = []
    let rows = items.map { ShownRow(id: id($0), item: $0, version: 0) }.filter { seen.insert($0.id).inserted }
    self.init(tree: RowTree.setting(ShownRows(rows), at: 0, in: nil), lineage: Lineage())
    hasLoaded = true
  }

  init(tree: RowTree<Item, ID>?, lineage: Lineage) {
    items = PagedItems(tree: tree)
    self.lineage = lineage
  }

  /// The items, and with `showsPlaceholders` a nil for each row of the total that is not loaded.
  public var slots: PagedSlots<Item, ID> { PagedSlots(items: items, placeholders: placeholders) }

  /// Whether the feed is known to have nothing to show, as opposed to not started, loading or failed.
  public var isEmptyResult: Bool { slots.isEmpty && previous.isAtEnd && next.isAtEnd }

  /// The newest `extra` that a page has carried, such as a search's facets. Nil if none has, or none of this type.
  /// Each call decodes it.
  public func extra<Value: Decodable>(_ type: Value.Type) -> Value? { pageExtra?.value(type) }

  /// Whether a list has nothing new to publish.
  func isUnchanged(since other: Self) -> Bool {
    items.tree === other.items.tree && gapList == other.gapList && hasSameState(as: other)
  }

  private func hasSameState(as other: Self) -> Bool {
    totalCount == other.totalCount && refresh == other.refresh && previous == other.previous
      && next == other.next
      && pageExtra == other.pageExtra && hasLoaded == other.hasLoaded && isStale == other.isStale
      && stagedCount == other.stagedCount && hiddenCount == other.hiddenCount
      && anchor == other.anchor && anchorVersion == other.anchorVersion && anchorSlot == other.anchorSlot
      && leftOutSources == other.leftOutSources && placeholders.hasSameSlots(as: other.placeholders)
  }
}

extension PagedListSnapshot: Equatable where Item: Equatable {
  /// Whether the items and all states are equal.
  public static func == (left: Self, right: Self) -> Bool {
    left.hasSameState(as: right) && left.gaps == right.gaps && left.items == right.items
  }
}
