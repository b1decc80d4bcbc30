import Foundation
import PaginatorAsync

/// What a hub tells a list.
enum ItemChange<Item: Sendable, ID: Hashable & Sendable> {
  /// `isOfCachedRow` says that the list's feed has the row, though the list does not hold it.
  case committed(ListEdit<Item, ID>, at: Date, isOfCachedRow: Bool)
  /// Values from elsewhere. The `sender`, if any, wants to hear of newer ones.
  case values([(id: ID, version: ItemVersion<Item>)], sender: Subscription<Item, ID>?)
  /// With nil, nothing is pending on the row any more.
  case pending(ID, PendingRow<Item>?)
  /// A committed insert that is to show until the list gets to its row or its place.
  case sent(Item, ID, PendingRow<Item>.Insert, at: Date)
  /// The row's value is to be asked for again.
  case doubt(ID)
}

/// Ties a list, for one of its feeds, to the hub that has that feed's edits. `Sendable` is guarded by `lock`.
final class Subscription<Item: Sendable, ID: Hashable & Sendable>: @unchecked Sendable {
  let paginator: any Paginator<Item>
  let hub: EditHub<Item, ID>

  private let lock = NSLock()
  private var inbox: [ItemChange<Item, ID>] = []
  private weak var owner: ListRuntime<Item, ID>?
  private var observation = PaginatorExecution.finished

  init(to hub: EditHub<Item, ID>, for paginator: any Paginator<Item>) {
    self.hub = hub
    self.paginator = paginator
  }

  deinit { observation.cancel() }

  var list: ListRuntime<Item, ID>? { lock.withLock { owner } }

  func attach(to list: ListRuntime<Item, ID>) { lock.withLock { owner = list } }

  /// Calls `observer` for the paginator's changes, for as long as the subscription lives.
  func observePaginator(_ observer: @escaping @Sendable (Subscription, PaginatorChange) -> Void) {
    let execution = paginator.observe { [weak self] change in self.map { observer($0, change) } }
    lock.withLock { observation = execution }
  }

  /// The list takes it at the start of its next event, so every list sees the hub's changes in one order.
  func post(_ change: ItemChange<Item, ID>) { lock.withLock { inbox.append(change) } }

  func takeChanges() -> [ItemChange<Item, ID>] {
    lock.withLock {
      defer { inbox = [] }
      return inbox
    }
  }
}

/// Names a feed without keeping it alive. Unlike an address, it can never come to name another.
struct FeedToken: Sendable {
  private(set) weak var paginator: (any AnyObject & Sendable)?

  init<Item>(_ paginator: any Paginator<Item>) { self.paginator = paginator }

  func names(_ other: AnyObject) -> Bool { paginator === other }
}
