import PaginatorAsync

/// Keeps one list's place for it. Its methods are called with no lock held.
@_spi(Siblings) public protocol PagedListHome<ID>: Sendable {
  /// The type of the items' IDs.
  associatedtype ID: Hashable & Sendable

  /// Gives the saved place, once the list's caches may be read. The first load waits for it.
  func recallPlace(completion: @escaping @Sendable (PagedListPosition<ID>?) -> Void)

  /// Saves a place, or with nil forgets the last. The rows around it have been queued for the store.
  func keep(_ place: PagedListPosition<ID>?)

  /// Says that nobody holds the list any more. Its last place has been given.
  func listDidClose()
}

@_spi(Siblings) extension PagedList {
  /// Has the list save its place and reopen there, and tells it of its newest rows. It must come first.
  public func settle(
    in home: some PagedListHome<ID>, newest: PagedListEdge?,
    orderedBy order: (@Sendable (Item, Item) -> Bool)?
  ) {
    runtime.send { state in
      state.home = ListHome(home)
      state.machine.awaitsSavedPlace = true
      state.content.list.newestEdge = newest?.side
      state.content.order = order
    }
  }

  /// Has a reader at the very top shown the new first page when theirs is renewed.
  public func declareRanked() { runtime.send { $0.machine.isRanked = true } }

  /// Gives the list's home its place, without waiting for the next regular save.
  public func savePlace() { runtime.send { $0.savePlace() } }

  /// Repeats what failed, and brings the list up to date if it is on screen.
  public func resume(completion: @escaping @Sendable () -> Void) {
    _ = runtime.call(completion: completion) { $0.machine.resume(caller: $1) }
  }

  /// Lines of text on its segments, gaps, loads, age and pending edits. They hold no item, ID or key.
  public var report: [String] { runtime.ask { $0.content.report } ?? [] }
}
