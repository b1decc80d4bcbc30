import PaginatorAsync

/// A timeline, the app's edits and the screen that shows the two, kept in step.
struct ListContent<Item: Sendable, ID: Hashable & Sendable> {
  private(set) var timeline = Timeline<Item, ID>()
  private(set) var screen = Screen<Item, ID>()
  var edits = Edits<Item, ID>()
  /// The timeline is still that of the feed before a switch, whose keys mean nothing to the new one.
  private(set) var isOldFeed = false

  /// Whether it holds pages of the current feed.
  var hasLoaded: Bool { timeline.isLoaded && !isOldFeed }

  /// The timeline, if it holds pages of the current feed.
  var current: Timeline<Item, ID>? { hasLoaded ? timeline : nil }

  func holds(_ id: ID) -> Bool { timeline.rows.contains(id) || edits.pending.isInsert(id) }

  /// The value that a committed update starts from.
  func baseValue(of id: ID) -> Item? { edits.pending.baseValue(of: id) ?? timeline.rows[id]?.item }

  func index(of id: ID) -> Int? { screen.index(of: id, in: timeline) }

  func page(of id: ID) -> Int? { timeline.rows.chunk(holding: id)?.page }

  /// Brings the screen up to date. Changes to `edits` show only after this.
  mutating func show() {
    screen.show(timeline.takeChanges(), rows: edits.takeChangedRows(), of: timeline, edits.pending)
  }

  mutating func install(_ new: Timeline<Item, ID>) {
    (timeline, isOldFeed) = (new, false)
    _ = timeline.takeChanges()
    screen.showAnew(timeline, edits.pending)
  }

  mutating func switchFeed(to feed: ObjectIdentifier, keepingRows: Bool) {
    edits.setFeed(feed)
    install(keepingRows ? timeline : Timeline())
    isOldFeed = timeline.isLoaded
  }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    screen.setFilter(filter, of: timeline, edits.pending)
  }

  mutating func splice(_ seam: Seam<Item, ID>, context: ListContext<Item, ID>) {
    timeline.splice(seam, context: context)
    show()
  }

  /// Gives the rows that were dropped, or nil if the page is the only one.
  mutating func dropPage(at side: PageDirection, context: ListContext<Item, ID>) -> [ID]? {
    defer { show() }
    return timeline.dropPage(at: side, context: context)
  }

  mutating func outdate() { timeline.outdate() }

  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    edits.record(edit, in: timeline, context: context)
    // Rows kept from before a switch are no place for the new feed's items.
    if !(edit.isInsert && isOldFeed) { timeline.apply(edit, context: context) }
  }
}
