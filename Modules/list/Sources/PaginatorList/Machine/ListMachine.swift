import Foundation
import PaginatorAsync

/// Routes a list's events to the parts that own its state. It does no I/O and reads no clock: events come in as
/// method calls between ``beginEvent(now:uptime:)`` and ``endEvent()``, which gives what is to be done.
struct ListMachine<Item: Sendable, ID: Hashable & Sendable> {
  private var list: ListParts<Item, ID>
  private var loader: any ListLoader<Item, ID>
  private let lineage = PagedListSnapshot<Item, ID>.Lineage()

  init(context: ListContext<Item, ID>, feed: ObjectIdentifier) {
    list = ListParts(context: context)
    loader = context.config.showsPlaceholders ? SlotLoader() : TimelineLoader()
    list.shown.switchFeed(to: feed, keepingRows: false)
  }

  var context: ListContext<Item, ID> { list.context }

  var content: ListContent<Item, ID> { list.shown.content }

  var hasStarted: Bool { loader.hasStarted(list) }

  var snapshot: PagedListSnapshot<Item, ID> {
    var snapshot = PagedListSnapshot(tree: content.screen.tree, lineage: lineage)
    loader.describe(&snapshot, list)
    (snapshot.hasLoaded, snapshot.unconfirmedJoins) = (content.hasLoaded, snapshot.gaps.map(\.index))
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
    to feed: ObjectIdentifier, firstKey: String, traits: PageKeyTraits, keepingRows: Bool,
    debounce: Duration?, caller: Int
  ) {
    (list.context.firstKey, list.context.traits, list.context.pins) = (firstKey, traits, Pins())
    list.shown.switchFeed(to: feed, keepingRows: keepingRows)
    loader.feedWasSwitched(debounce: debounce, caller: caller, &list)
  }

  mutating func feedWasInvalidated() { loader.feedWasInvalidated(&list) }

  mutating func feedWasPurged(isCurrent: Bool) {
    guard isCurrent || content.isOldFeed else { return }
    list.shown.clear(keepingPendingEdits: false)
    guard isCurrent else { return }
    close()
    loader.feedWasPurged(&list)
  }

  /// The list is gone. Only its pending edits are left, to be committed to the caches.
  mutating func close() {
    loader.stop(&list)
    list.shown.clear(keepingPendingEdits: true)
  }

  /// Has `decide` change the edits, and applies the committed edit that it gives, for the shell to write through.
  @discardableResult
  mutating func edit(_ decide: Edits<Item, ID>.Decision) -> ListEdit<Item, ID>? {
    guard let edit = list.shown.decide(context: list.context, decide) else { return nil }
    loader.apply(edit, &list)
    return edit
  }

  mutating func setFilter(_ filter: (@Sendable (Item) -> Bool)?) {
    list.shown.setFilter(filter, context: context)
    loader.filterDidChange(&list)
  }
}
