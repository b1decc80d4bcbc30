import Foundation
import PaginatorAsync

/// Routes a list's events to the parts that own its state. It does no I/O and reads no clock: events come in as
/// method calls between ``beginEvent(now:uptime:)`` and ``endEvent()``, which gives what is to be done.
struct ListMachine<Item: Sendable, ID: Hashable & Sendable> {
  private var list: ListParts<Item, ID>
  private var loader: any ListLoader<Item, ID>
  private let lineage = PagedListSnapshot<Item, ID>.Lineage()

  init(context: ListContext<Item, ID>) {
    list = ListParts(context: context)
    loader = context.config.showsPlaceholders ? SlotLoader() : TimelineLoader()
  }

  var context: ListContext<Item, ID> { list.context }

  var content: ListContent<Item, ID> { list.shown.content }

  var hasStarted: Bool { loader.hasStarted(list) }

  var snapshot: PagedListSnapshot<Item, ID> {
    var snapshot = PagedListSnapshot(tree: content.screen.tree, lineage: lineage)
    loader.describe(&snapshot, list)
    snapshot.hasLoaded = content.hasLoaded
    (snapshot.stagedCount, snapshot.hiddenCount) = (content.staged?.count ?? 0, content.screen.filteredCount)
    snapshot.anchorSlot = snapshot.anchor.flatMap(content.index).map(snapshot.placeholders.slot)
    return snapshot
  }

  func owes(_ caller: Int) -> Bool { loader.owes(caller, list) }

  mutating func beginEvent(now: Date, uptime: Duration) {
    (list.context.now, list.context.uptime) = (now, uptime)
    list.context.tick += 1
    list.shown.beginEvent(context: list.context)
  }

  mutating func endEvent() -> [ListEffect<Item>] { loader.endEvent(&list) }

  mutating func perform(_ command: PagedListCommand<ID>, caller: Int) {
    loader.perform(command, caller: caller, &list)
  }

  mutating func withdraw(caller: Int) { loader.withdraw(caller, &list) }

  mutating func itemAppeared(_ id: ID) { loader.itemAppeared(id, &list) }

  mutating func slotAppeared(_ slot: Int) { loader.slotAppeared(slot, &list) }

  mutating func itemDisappeared(_ id: ID) { list.shown.noteDisappearance(of: id) }

  mutating func revealStaged() { list.note(list.shown.revealStaged(rule: list.rule)) }

  mutating func savePosition() -> PagedListPosition<ID>? { loader.savePosition(&list) }

  mutating func receive(_ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int) {
    loader.receive(result, ticket: ticket, &list)
  }

  mutating func timerFired(ticket: Int) { loader.timerFired(ticket: ticket, &list) }

  mutating func switchFeed(
    firstKey: String, traits: PageKeyTraits, keepingRows: Bool, debounce: Duration?, caller: Int
  ) {
    (list.context.firstKey, list.context.traits, list.context.pins) = (firstKey, traits, Pins())
    list.shown.switchFeed(keepingRows: keepingRows)
    loader.feedWasSwitched(debounce: debounce, caller: caller, &list)
  }

  mutating func revisePages(by feed: FeedEdits<Item, ID>) { list.context.revise = feed.revise }

  mutating func feedWasInvalidated() { loader.feedWasInvalidated(&list) }

  mutating func feedWasPurged(isCurrent: Bool) {
    guard isCurrent || content.isOldFeed else { return }
    guard isCurrent else { return list.shown.clear() }
    close()
    loader.feedWasPurged(&list)
  }

  mutating func close() {
    loader.stop(&list)
    list.shown.clear()
  }

  /// Takes what a table has posted, for the current feed or for the rows kept from the one before.
  mutating func take(_ changes: [ItemChange<Item, ID>], areOfKeptRows: Bool) {
    guard !changes.isEmpty, !areOfKeptRows || content.isOldFeed else { return }
    list.shown.changeContent { $0.show() }
    for change in changes {
      list.context.tick += 1
      switch change {
      case .committed(let edit, let date, let isOfCachedRow):
        apply(edit, valueDate: date, toKeptRows: areOfKeptRows)
        if isOfCachedRow, content.hasLoaded, let id = edit.vacatedID {
          loader.noteRemoval(ofUnloaded: id, &list)
        }
      case .value(let id, let version):
        if areOfKeptRows == content.isOldFeed { adopt(version, for: id) }
      case .pending(let id, let row):
        list.shown.changeContent { [context] content in
          if case .hidden? = row?.value { content.edits.notePendingRemoval(at: context.now) }
          content.edits.pending.set(row, for: id, isOfKeptRows: areOfKeptRows, tick: context.tick)
        }
      case .sent(let item, let id, let place, let date):
        guard !areOfKeptRows else { continue }
        list.shown.changeContent { [context] in
          $0.edits.pending.showSent(item, id: id, at: place, from: date, context: context)
        }
      case .draft(let edit):
        list.context.editDate = .distantPast
        if !areOfKeptRows { applyToDraft(edit) }
      case .doubtPlace(let target):
        if !areOfKeptRows { renewPage(at: target) }
      }
    }
    list.shown.changeContent { $0.showPosted() }
    list.context.tick += 1
  }

  mutating func takeUnreportedRows() -> [(rows: [Row<Item, ID>], areStale: Bool)] {
    list.shown.changeContent { $0.takeUnreportedRows() }
  }

  mutating func reportEveryRow() { list.shown.changeContent { $0.reportEveryRow() } }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    list.shown.setFilter(filter, context: context)
    loader.filterDidChange(&list)
  }

  private mutating func apply(_ edit: ListEdit<Item, ID>, valueDate: Date, toKeptRows: Bool) {
    list.context.editDate = valueDate
    if !toKeptRows {
      loader.apply(edit, &list)
    } else if let edit = edit.outsideItsFeed {
      list.shown.applyToRowsOnScreen(edit, context: context)
    }
  }

  /// Puts a pending insert among the rows, renames it there, or takes it out. Only the rows on screen get it: when
  /// they are replaced, it shows beyond them again. Among placeholders it always does, since it has no index.
  private mutating func applyToDraft(_ edit: ListEdit<Item, ID>) {
    guard content.hasLoaded, !context.config.showsPlaceholders else { return }
    switch edit {
    case .insert(_, let id, _): guard !content.timeline.rows.contains(id) else { return }
    case .put(_, _, let id), .remove(let id), .move(_, let id, _):
      // A reply may have brought a row with the draft's own ID, which is then the server's.
      guard content.timeline.rows[id].map({ $0.standing != .landmark }) == true else { return }
    }
    list.shown.applyToRowsOnScreen(edit, context: context)
  }

  /// Asks the server again for a page that may lack an edit. Until it answers, the page is stale.
  private mutating func renewPage(at target: InsertionTarget<ID>) {
    // A reload that has read it already would bring it back as fresh.
    if list.loads.doubtReloadedPage(at: target) { feedWasInvalidated() }
    // A page that came stale has been asked for already, or is about to be.
    guard content.hasLoaded, let page = content.timeline.page(at: target),
      content.timeline.pages[page]?.page.isStale == false
    else { return }
    list.shown.changePages { $0.markStale(page) }
    // Rows that are outdated are kept through the refresh.
    if !list.loads.isReloading, !context.config.showsPlaceholders { list.shown.changePages { $0.outdate() } }
    feedWasInvalidated()
  }

  private mutating func adopt(_ version: ItemVersion<Item>, for id: ID) {
    guard content.row(id) != nil else { return }
    guard let item = version.item else {
      return apply(.remove(id), valueDate: version.asOf, toKeptRows: content.isOldFeed)
    }
    list.shown.changeContent { [context] in $0.adopt(item, for: id, from: version.asOf, context: context) }
  }
}
