import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// A ``PagedList`` of `Identifiable` items.
public typealias PagedListOf<Item: Identifiable & Sendable> = PagedList<Item, Item.ID> where Item.ID: Sendable

/// One growing list over a paginator: without repeats, without silent holes, and with the states that a
/// screen needs. It is safe to use from any thread. Dropping it cancels its loads and ends its streams.
///
/// Commands take effect in the order called. A cancelled caller returns at once, and its load goes on until a
/// later command supersedes it.
///
/// `id`, filters, merge closures and pending updates run while the list is busy, so they must not block. They
/// may read ``snapshot``. A command or edit that they give runs just afterwards, and cannot be cancelled or
/// report a result.
public final class PagedList<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  /// The list's snapshots.
  public typealias Snapshot = PagedListSnapshot<Item, ID>

  let runtime: ListRuntime<Item, ID>
  let identify: @Sendable (Item) -> ID
  /// That of the first feed. Hops to the main actor go through it.
  let clock: any PaginatorClock

  /// Creates a list whose items are identified by a key path or a closure. Nothing loads before `start`.
  ///
  /// `id`, like a filter and a merge closure, runs while the list is busy, so it should be quick and not
  /// block.
  public convenience init(
    _ paginator: some Paginator<Item>, id: @escaping @Sendable (Item) -> ID, pageSize: Int,
    duplicates: PagedDuplicatePolicy<Item> = .replace, config: PagedListConfig = PagedListConfig()
  ) {
    self.init(paginator, id: id, pageSize: pageSize, duplicates: duplicates, config: config, items: nil)
  }

  /// Creates a list that has its items, and their IDs, in common with the other lists that share `items`. A
  /// feed in another group than theirs shares nothing. Nothing loads before `start`.
  public convenience init(
    _ paginator: some Paginator<Item>, pageSize: Int, sharing items: SharedItems<Item, ID>,
    duplicates: PagedDuplicatePolicy<Item> = .replace, config: PagedListConfig = PagedListConfig()
  ) {
    self.init(
      paginator, id: items.table.identify, pageSize: pageSize, duplicates: duplicates, config: config,
      items: items)
  }

  /// Creates a list of `Identifiable` items. Nothing loads before `start`.
  public convenience init(
    _ paginator: some Paginator<Item>, pageSize: Int, duplicates: PagedDuplicatePolicy<Item> = .replace,
    config: PagedListConfig = PagedListConfig()
  ) where Item: Identifiable, ID == Item.ID {
    self.init(paginator, id: { $0.id }, pageSize: pageSize, duplicates: duplicates, config: config)
  }

  /// Creates a list over a source, with a paginator of its own that caches in memory. Nothing loads before
  /// `start`.
  public convenience init(
    _ source: some PaginatorDataSource<Item>, id: @escaping @Sendable (Item) -> ID, pageSize: Int = 20,
    duplicates: PagedDuplicatePolicy<Item> = .replace, config: PagedListConfig = PagedListConfig()
  ) {
    self.init(
      CallbackPaginator(dataSource: source), id: id, pageSize: pageSize, duplicates: duplicates,
      config: config)
  }

  /// Creates a list of `Identifiable` items over a source, with a paginator of its own that caches in memory.
  /// Nothing loads before `start`.
  public convenience init(
    _ source: some PaginatorDataSource<Item>, pageSize: Int = 20,
    duplicates: PagedDuplicatePolicy<Item> = .replace,
    config: PagedListConfig = PagedListConfig()
  ) where Item: Identifiable, ID == Item.ID {
    self.init(source, id: { $0.id }, pageSize: pageSize, duplicates: duplicates, config: config)
  }

  /// Creates a list that always shows `snapshot`, for a preview or a test. Its commands return, and change
  /// nothing.
  public convenience init(fixed snapshot: Snapshot, id: @escaping @Sendable (Item) -> ID) {
    self.init(CollectionDataSource([Item]()), id: id)
    runtime.fix(snapshot)
  }

  /// Creates a list of `Identifiable` items that always shows `snapshot`, such as `.loading`.
  public convenience init(fixed snapshot: Snapshot) where Item: Identifiable, ID == Item.ID {
    self.init(fixed: snapshot, id: { $0.id })
  }

  private init(
    _ paginator: some Paginator<Item>, id: @escaping @Sendable (Item) -> ID, pageSize: Int,
    duplicates: PagedDuplicatePolicy<Item>, config: PagedListConfig, items: SharedItems<Item, ID>?
  ) {
    let content = ListContent(
      identify: id, duplicates: duplicates, pageSize: pageSize, config: config, paginator: paginator)
    identify = id
    clock = paginator.clock
    runtime = ListRuntime(content: content, paginator: paginator, sharing: items?.table)
  }

  deinit { runtime.close() }

  /// The list as it is now.
  public var snapshot: Snapshot { runtime.snapshot }

  /// Where the reader is, to save and to reopen with. Nil before the first page has arrived.
  ///
  /// Reading it has the caches keep the rows around the reader, in the place of those that were kept before.
  ///
  /// The record has the newest page and up to 20 on each side of the reader if the list has a gap or has
  /// loaded its latest rows, and otherwise one on each side. It opens at any page size. An older position, or
  /// one whose record is gone, opens by its key and looks for its row.
  public var position: PagedListPosition<ID>? {
    runtime.ask { $0.takePosition() }
  }

  /// Says that a row has come into view, which drives prefetching. An unknown ID is ignored.
  ///
  /// Unless ``itemDisappeared(_:)`` is called too, the rows in view are taken to be those that have appeared
  /// within one and a half screens of the last. That counts rows, so it is off where their heights differ.
  ///
  /// A screen may draw new rows at its old offset before the app scrolls to the `anchor`. Rows that appear
  /// there within half a second load nothing. A row just beside the reader's always counts, so an app that
  /// never scrolls can go on loading if each page above brings one visible row, or `maxPages` drops pages
  /// shorter than its screen.
  public func itemAppeared(_ id: ID) {
    runtime.send { $0.content.itemAppeared(id) }
  }

  /// Says that one of the snapshot's `slots` has come into view. Its page loads directly, and loads for slots
  /// that the reader has left are cancelled. An index out of range is ignored.
  ///
  /// The slots in view are those that have appeared within 64 of the last, or within one and a half screens
  /// if that is more. A screen is what appears within 100 ms of opening or jumping, up to 512 slots, and must
  /// fit in `maxPages`. `itemDisappeared` is ignored. A failed page is asked for again at `retry`, or when
  /// the reader comes back to it.
  public func slotAppeared(_ index: Int) {
    runtime.send { $0.machine.noteAppearance(ofSlot: index) }
  }

  /// Says that a row has left the view. Once this has been called, the list knows exactly which rows are in
  /// view, so call it for every row or for none.
  ///
  /// When every row disappears at once, as under a detail, the reader stays where they were.
  public func itemDisappeared(_ id: ID) {
    runtime.send { $0.content.itemDisappeared(id) }
  }

  /// Shows the items that `loadLatest` has staged. The reader's row stays where it is.
  public func revealStaged() {
    runtime.send { $0.content.list.revealStaged() }
  }

  /// Runs a command. It has taken effect when this returns, and `completion` is called, on any thread and
  /// perhaps inline, once its outcome is in ``snapshot``. Cancelling calls it at once, and the load goes on.
  @discardableResult
  public func perform(_ command: PagedListCommand<ID>, completion: @escaping @Sendable () -> Void = {})
    -> PaginatorExecution
  {
    runtime.call(completion: completion) { $0.content.perform(command, caller: $1) }
  }

  /// The callback form of ``switchTo(_:debounce:keepingRows:isolation:)``.
  @discardableResult
  public func switchTo(
    _ paginator: some Paginator<Item>, debounce: Duration? = nil, keepingRows: Bool = false,
    completion: @escaping @Sendable () -> Void
  ) -> PaginatorExecution {
    runtime.switchFeed(to: paginator, debounce: debounce, keepingRows: keepingRows, completion: completion)
  }
}
