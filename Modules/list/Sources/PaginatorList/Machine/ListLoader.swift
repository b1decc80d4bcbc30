import PaginatorAsync

/// Decides what a list loads, and puts the replies into it: by their seams, or with placeholders by their indexes.
protocol ListLoader<Item, ID> {
  associatedtype Item: Sendable
  associatedtype ID: Hashable & Sendable

  func hasStarted(_ list: ListParts<Item, ID>) -> Bool
  /// Whether a running load still owes `caller` its outcome.
  func owes(_ caller: Int, _ list: ListParts<Item, ID>) -> Bool
  /// Adds the states of the loads, the gaps and the anchor.
  func describe(_ snapshot: inout PagedListSnapshot<Item, ID>, _ list: ListParts<Item, ID>)

  mutating func perform(_ command: PagedListCommand<ID>, caller: Int, _ list: inout ListParts<Item, ID>)
  mutating func withdraw(_ caller: Int, _ list: inout ListParts<Item, ID>)
  mutating func itemAppeared(_ id: ID, _ list: inout ListParts<Item, ID>)
  mutating func slotAppeared(_ slot: Int, _ list: inout ListParts<Item, ID>)
  mutating func savePosition(_ list: inout ListParts<Item, ID>) -> PagedListPosition<ID>?
  mutating func receive(
    _ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int, _ list: inout ListParts<Item, ID>)
  mutating func timerFired(ticket: Int, _ list: inout ListParts<Item, ID>)
  mutating func feedWasSwitched(debounce: Duration?, caller: Int, _ list: inout ListParts<Item, ID>)
  mutating func feedWasInvalidated(_ list: inout ListParts<Item, ID>)
  /// Comes after `stop`.
  mutating func feedWasPurged(_ list: inout ListParts<Item, ID>)
  /// Ends every load.
  mutating func stop(_ list: inout ListParts<Item, ID>)
  /// Applies a committed edit to the rows, and to the replies that are being held.
  mutating func apply(_ edit: ListEdit<Item, ID>, _ list: inout ListParts<Item, ID>)
  /// The app has removed a row of the feed that the list does not hold.
  mutating func noteRemoval(ofUnloaded id: ID, _ list: inout ListParts<Item, ID>)
  mutating func filterDidChange(_ list: inout ListParts<Item, ID>)
  /// Starts what has become due, and lets go of what is no longer needed.
  mutating func endEvent(_ list: inout ListParts<Item, ID>) -> [ListEffect<Item>]
}
