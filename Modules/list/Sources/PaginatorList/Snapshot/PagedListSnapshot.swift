import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Everything that a screen needs of a list at one moment.
public struct PagedListSnapshot<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  /// Tells lists apart, since row versions mean something only within one.
  final class Lineage: Sendable {}

  @Boxed private var status: ListStatus
  @Boxed private var gapList: GapList
  let lineage: Lineage

  /// The visible items. Their IDs are unique.
  public let items: PagedItems<Item, ID>
  /// The number of items in the whole feed, if the source says. Filters and pending edits do not change it.
  public var totalCount: Int? {
    get { status.totalCount }
    set { status.totalCount = newValue }
  }
  /// The state of the first load, and of every refresh, jump and switch.
  public var refresh: PagedLoadState {
    get { status.refresh }
    set { status.refresh = newValue }
  }
  /// The state of the edge before the first item.
  public var previous: PagedLoadState {
    get { status.previous }
    set { status.previous = newValue }
  }
  /// The state of the edge after the last item.
  public var next: PagedLoadState {
    get { status.next }
    set { status.next = newValue }
  }
  /// Whether a page of the feed has arrived.
  public var hasLoaded: Bool {
    get { status.hasLoaded }
    set { status.hasLoaded = newValue }
  }
  /// Whether items in view are out of date: from a stale page, or kept from before a switch. Until a row has
  /// appeared, every item counts.
  public var isStale: Bool {
    get { status.isStale }
    set { status.isStale = newValue }
  }
  /// The places where items may be missing, each with an ID to fill it by and a state of its own.
  public var gaps: [PagedListGap] {
    get { gapList.gaps { items.tree?.place(of: $0).rowsBefore ?? 0 } }
    set { gapList = GapList(fixed: newValue) }
  }
  /// The sources of a `MergedDataSource` whose items are missing, by their indexes, and why. `retry` asks
  /// them again.
  public var leftOutSources: [Int: PaginatorError] {
    get { status.leftOutSources }
    set { status.leftOutSources = newValue }
  }
  /// How many new items wait for `revealStaged`.
  ///
  /// Edits and the filter apply to staged rows too, and a row that is inserted at their end joins them. A
  /// list with no row to show reveals them, and so does a `loadLatest` that is not staged. A refresh, jump or
  /// switch discards them.
  public var stagedCount: Int {
    get { status.stagedCount }
    set { status.stagedCount = newValue }
  }
  /// How many loaded items the filter hides.
  public var hiddenCount: Int {
    get { status.hiddenCount }
    set { status.hiddenCount = newValue }
  }
  /// The item to keep in view: that of a jump or reopening, or the first in view when rows have come or gone
  /// above it.
  ///
  /// If the reader's row was re-ranked or deleted, it is the first of the other rows in view, or else the
  /// nearest that is left.
  public var anchor: ID?
  /// Changes whenever the app should scroll: to `anchor`, or with none to where the list opens.
  ///
  /// It changes at every jump, even to the same row, so watch this and not `anchor`. It does not change if
  /// the screen closes up by itself, nor for the app's own edits and filters while the reader is at the very
  /// top.
  public var anchorVersion: Int {
    get { status.anchorVersion }
    set { status.anchorVersion = newValue }
  }
  /// The slot of `anchor`, if it shows.
  public var anchorSlot: Int? {
    get { status.anchorSlot }
    set { status.anchorSlot = newValue }
  }

  /// Creates a snapshot for a preview or a test. Of items with one ID, the first is kept.
  public init(_ items: [Item], id: (Item) -> ID) {
    var seen: Set<ID> = []
    let unique = items.filter { seen.insert(id($0)).inserted }
    let marks = unique.indices.map { RowTree.Mark(handle: $0, version: 0) }
    var outline = ListOutline()
    if !unique.isEmpty {
      outline.rows.set(RowLeaf(ids: unique.map(id), items: unique, marks: marks, at: 0), at: 0)
    }
    outline.status.hasLoaded = true
    self.init(outline, anchor: nil, lineage: Lineage())
  }

  init(_ outline: ListOutline, anchor: ID?, lineage: Lineage) {
    items = PagedItems(tree: outline.rows.tree)
    _status = Boxed(wrappedValue: outline.status)
    _gapList = Boxed(wrappedValue: outline.gaps)
    self.anchor = anchor
    self.lineage = lineage
  }

  /// The items, and with `showsPlaceholders` a nil for each row of the total that is not loaded.
  public var slots: PagedSlots<Item, ID> { PagedSlots(items: items, placeholders: status.placeholders) }

  /// Whether the feed is known to have nothing to show, as opposed to not started, loading or failed.
  public var isEmptyResult: Bool { slots.isEmpty && previous.isAtEnd && next.isAtEnd }

  /// The newest `extra` that a page has carried, such as a search's facets. Nil if none has, or none of this type.
  /// Each call decodes it.
  public func extra<Value: Decodable>(_ type: Value.Type) -> Value? { status.extra?.value(type) }
}

extension PagedListSnapshot: Equatable where Item: Equatable {
  /// Whether the items and all states are equal.
  public static func == (left: Self, right: Self) -> Bool {
    left.status == right.status && left.anchor == right.anchor && left.gaps == right.gaps
      && left.items == right.items
  }
}
