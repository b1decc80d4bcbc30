import Foundation
import Observation
import PaginatorAsync

/// A list for SwiftUI: views that read ``snapshot`` are updated when it changes. Give commands to ``list``.
@available(iOS 17, macOS 14, tvOS 17, watchOS 10, visionOS 1, *)
@MainActor @Observable
public final class ObservablePagedList<Item: Sendable, ID: Hashable & Sendable> {
  /// The list, for commands and edits.
  public let list: PagedList<Item, ID>
  private var changeCount = 0
  @ObservationIgnored private var observation = PaginatorExecution.finished

  /// Wraps a list.
  public init(_ list: PagedList<Item, ID>) {
    self.list = list
    let mailbox = MainActorMailbox<Void>(on: list.clock) { [weak self] in self?.changeCount &+= 1 }
    observation = list.observe { _ in mailbox.postAtOnceIfPossible(()) }
  }

  /// Creates a list that always shows `snapshot`, such as `.loading`, for a preview or a test.
  public convenience init(fixed snapshot: PagedListSnapshot<Item, ID>)
  where Item: Identifiable, ID == Item.ID {
    self.init(PagedList(fixed: snapshot))
  }

  /// The list as it is now. It is never behind, so it holds a command's outcome when the command returns.
  public var snapshot: PagedListSnapshot<Item, ID> {
    _ = changeCount
    return list.snapshot
  }
}
