import PaginatorList
import SQLiteExample

/// Every contact under one scroll bar, with an A–Z index, kept up to date while others write to the database.
///
/// `watch` polls SQLite's `data_version`. With a framework, call `invalidate()` from its own notice. Neither
/// of these has been run here:
///
/// - GRDB has `DatabaseRegionObservation`, which misses other connections' writes, and those to `WITHOUT
///   ROWID` tables.
/// - Core Data posts `NSManagedObjectContextDidSave`, but not for batch requests and other processes. For
///   those, turn on `NSPersistentStoreRemoteChangeNotificationPostOptionKey`, and observe
///   `NSPersistentStoreRemoteChange` too.
@MainActor final class ContactList {
  typealias Snapshot = PagedListOf<SQLiteRow>.Snapshot

  static let letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ".map(String.init)

  let list: PagedListOf<SQLiteRow>
  private let contacts: SQLiteOffsets
  private let watch: PaginatorExecution
  private var jumpCount = 0
  private var jumpTarget: SQLiteRow.ID?

  init(path: String, config: PaginatorConfig = PaginatorConfig()) async throws {
    let database = try SQLiteConnection(path: path)
    contacts = try await SQLiteOffsets(database, table: "contacts", orderBy: "name")
    let paginator = CallbackPaginator(dataSource: contacts.dataSource, config: config)
    var listConfig = PagedListConfig()
    listConfig.showsPlaceholders = true
    listConfig.maxPages = 10
    list = PagedList(paginator, pageSize: 50, config: listConfig)
    watch = try await database.watch(clock: config.clock) { paginator.invalidate() }
  }

  deinit { watch.cancel() }

  /// Opens the first contact at or after a letter, or else the last of all.
  func jump(to letter: String) async throws {
    jumpCount += 1
    let number = jumpCount
    let place = try await contacts.place(of: letter)
    // A finger that slides down the index asks for many letters, and only the last counts.
    guard number == jumpCount else { return }
    jumpTarget = place.id
    await list.jump(to: "\(place.index)", anchor: place.id)
  }

  /// Gives a table view each snapshot, its changes since the last, and the slot to scroll to the top, if any.
  /// `visible` says which slots the table shows before that.
  func follow(
    visible: @escaping @MainActor () -> Range<Int>,
    show: @escaping @MainActor (Snapshot, PagedSlotChanges, _ top: Int?) -> Void
  ) -> PaginatorExecution {
    var shown = list.snapshot
    return list.observeOnMainActor({ [weak self] snapshot in
      show(snapshot, snapshot.slotChanges(since: shown), self?.top(of: snapshot, after: shown, at: visible()))
      shown = snapshot
    })
  }

  private func top(of snapshot: Snapshot, after shown: Snapshot, at visible: Range<Int>) -> Int? {
    guard snapshot.anchorVersion != shown.anchorVersion, !snapshot.slots.isEmpty else { return nil }
    guard let slot = snapshot.anchorSlot else { return 0 }
    defer { jumpTarget = nil }
    if snapshot.anchor == jumpTarget { return slot }
    // The reader's row can be anywhere on the screen, and must stay there.
    let old = visible.first { shown.slots.id(at: $0) == snapshot.anchor } ?? visible.lowerBound
    return max(slot - (old - visible.lowerBound), 0)
  }
}
