import PaginatorList
import TestSupport

/// Stops a list that loads from its caches for ever, which would hang the run instead of failing it.
struct LoopBreaker: PaginatorEventProvider {
  private static let mostHits = 20_000

  let group = Box<PaginatorGroup?>(nil)
  private let hits = Box(0)

  var recordsInline: Bool { true }

  var hasTripped: Bool { hits.value >= Self.mostHits }

  func record(_ event: PaginatorEvent) {
    guard event.kind == .hit else { return }
    hits.value += 1
    if hits.value == Self.mostHits { group.value?.purge { _ in } }
  }
}
