import Foundation
import Observation
import PaginatorAsync

/// One shared item for SwiftUI: views that read ``value`` are updated when it changes. Give edits to ``items``.
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, visionOS 1, *)
@MainActor @Observable
public final class ObservableSharedItem<Item: Sendable, ID: Hashable & Sendable> {
  /// The item's ID.
  public let id: ID
  /// The shared items, for edits.
  public let items: SharedItems<Item, ID>
  private var changeCount = 0
  @ObservationIgnored private var observation = PaginatorExecution.finished

  /// Observes one item, whose value is then kept even if every list lets it go.
  public init(_ id: ID, in items: SharedItems<Item, ID>) {
    self.id = id
    self.items = items
    let mailbox = MainActorMailbox<Void>(on: items.table.lock.run { items.table.clock.source }) {
      [weak self] in self?.changeCount &+= 1
    }
    observation = items.observe(id) { _ in mailbox.postAtOnceIfPossible(()) }
  }

  /// The item as it is now, or nil if it is unknown or removed. It is never behind.
  public var value: Item? {
    _ = changeCount
    return items[id]
  }
}
