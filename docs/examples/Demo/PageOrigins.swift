import Foundation
import PaginatorAsync

/// Learns from a paginator's events where its pages came from, since a list shows only rows.
/// `Sendable` is guarded by `lock`.
final class PageOrigins: PaginatorEventProvider, @unchecked Sendable {
  /// Inline, so that a page's origin is known before its rows are shown.
  let recordsInline = true
  private let lock = NSLock()
  /// In order of first arrival, which for a reader who starts at the top is the table's order.
  private var pages: [PageID] = []
  private var origins: [PageID: PageOrigin] = [:]

  func record(_ event: PaginatorEvent) {
    guard [.hit, .staleServed, .response].contains(event.kind), let page = event.page else { return }
    lock.withLock {
      if origins[page] == nil { pages.append(page) }
      // A list asks again for a prefetched page once it is urgent, and may then find it in memory.
      if origins[page] == nil || event.tier != .memory { origins[page] = event.tier ?? .source }
    }
  }

  /// Takes every page so far to be in memory, until it is seen to arrive from elsewhere.
  func startOver() { lock.withLock { origins = origins.mapValues { _ in .memory } } }

  /// Pages count from 1.
  func origin(ofPage number: Int) -> PageOrigin {
    lock.withLock { pages.dropFirst(number - 1).first.flatMap { origins[$0] } ?? .source }
  }
}
