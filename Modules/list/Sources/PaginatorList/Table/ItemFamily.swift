import Foundation
import PaginatorAsync

/// What an event needs of a table, whatever its type of item.
protocol AnyItemTable: AnyObject {
  var hasNews: Bool { get }
  func deliverNews()
  func publish()
  func noteClockWasSetBack()
  /// What it has to do with the items of other tables.
  var embedding: any AnyEmbedding { get }
}

/// What an event needs of a list.
protocol PublishingList: AnyObject {
  func publish()
}

/// The tables that have one lock, one clock and one event at a time. A table is alone in its family, unless it is an
/// account's: there a row may hold items of other tables.
///
/// `Sendable` is guarded by `lock`.
@_spi(Siblings) public final class ItemFamily: @unchecked Sendable {
  private struct WeakTable {
    weak var table: (any AnyItemTable)?
  }

  let lock = TableLock()
  let habit = ReadingHabit()
  var clock: TableClock
  /// False until a feed or an account has said which clock to use.
  var knowsClock: Bool
  /// An event is running, so the app's code that it calls cannot begin another.
  private(set) var isInEvent = false
  /// A table is being changed, so the app's code cannot even read it.
  var isChanging = false
  /// Those of the tables whose rows hold other items.
  var embeddings: [any AnyEmbedding] = []

  private var weakTables: [WeakTable] = []
  /// The tables that have changed in this event, and the lists that have had a turn.
  private var involved: [any AnyItemTable] = []
  private var listsToPublish: [any PublishingList] = []
  private var holdsSnapshotsBack = false

  /// Creates a family for an account.
  public convenience init(clock: any PaginatorClock) { self.init(knownClock: clock) }

  init(knownClock: (any PaginatorClock)?) {
    clock = TableClock(knownClock ?? .system)
    knowsClock = knownClock != nil
  }

  var tables: [any AnyItemTable] { weakTables.compactMap(\.table) }

  /// Runs `body` under the family's lock.
  public func whileLocked<Output>(_ body: () -> Output) -> Output { lock.run(body) }

  /// Has each list show the edits of `body` in one snapshot. It must not be called from a list's closure.
  public func editTogether(_ body: () -> Void) {
    lock.run {
      holdsSnapshotsBack = true
      body()
      holdsSnapshotsBack = false
      isInEvent = true
      finishEvent()
    }
  }

  func add(_ table: any AnyItemTable) { weakTables.append(WeakTable(table: table)) }

  func involve(_ table: any AnyItemTable) {
    if !involved.contains(where: { $0 === table }) { involved.append(table) }
  }

  func publishAfterEvent(_ list: any PublishingList) { listsToPublish.append(list) }

  func beginEvent() {
    assert(!isInEvent, "Events do not nest.")
    isInEvent = true
    clock.tick()
  }

  func finishEvent() {
    defer { isInEvent = false }
    if clock.takeSetBack() {
      for table in tables { table.noteClockWasSetBack() }
    }
    while let table = involved.first(where: \.hasNews) { table.deliverNews() }
    guard !holdsSnapshotsBack else { return }
    while let table = involved.popLast() { table.publish() }
    while let list = listsToPublish.popLast() { list.publish() }
  }
}
