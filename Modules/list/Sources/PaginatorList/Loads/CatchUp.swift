import Foundation
import PaginatorAsync

/// Asks an ended edge for what has arrived since: reads its page again, then back until it meets the window,
/// then on to the new end.
struct CatchUp<Item: Sendable, ID: Hashable & Sendable> {
  typealias Step = LoadStep<Growth<Item, ID>>

  private static var maxPagesEachWay: Int { 20 }

  private let direction: PageDirection
  private let policy: PageCachePolicy
  private var growth: Growth<Item, ID>
  private var isGoingOutward = false
  private var pagesRead = 0

  init(_ direction: PageDirection, since start: Date) {
    self.direction = direction
    policy = Freshness.since(start).policy()
    growth = Growth(direction: direction, run: [], replacesEdge: true)
  }

  func begin(in window: Window<Item, ID>) -> Step {
    window.edge(direction).map { .fetch($0.key, policy) } ?? .finish(growth)
  }

  mutating func receive(
    _ result: Result<Arrival<Item, ID>, PaginatorError>, in window: Window<Item, ID>,
    context: ListContext<Item, ID>
  ) -> Step {
    let page: Arrival<Item, ID>
    do { page = try result.get() } catch { return .fail(error) }
    let join = Join(direction: direction, context: context)
    pagesRead += 1
    if isGoingOutward {
      // Past a break, the edge is left open for an ordinary load, which knows how to mend it.
      guard let last = growth.run.last, join.touches(page.outline, last.outline) else {
        return .finish(growth)
      }
      growth.run.append(page)
      return goOutward()
    }

    let hadMet = growth.run.contains { $0.outline.ids.contains { vouches($0, window) } }
    let isAdjacent = growth.run.first.map { join.touches($0.outline, page.outline) } == true
    // The window began inside the previous page, and this one lies wholly before it.
    let hasPassed = hadMet && !page.outline.ids.contains { vouches($0, window) }
    if !hasPassed { growth.run = [page] + (isAdjacent ? growth.run : []) }
    if !hasPassed, !meets(page.outline, window, join), let key = page.page.key(toward: direction.opposite) {
      if pagesRead < Self.maxPagesEachWay { return .fetch(key, policy) }
      growth.isConfirmed = false
    }
    growth.overlaps = growth.isConfirmed
    (isGoingOutward, pagesRead) = (true, 0)
    return goOutward()
  }

  private func goOutward() -> Step {
    guard let key = growth.run.last?.page.key(toward: direction), pagesRead < Self.maxPagesEachWay,
      !growth.run.contains(where: { $0.outline.key == key })
    else { return .finish(growth) }
    return .fetch(key, policy)
  }

  private func meets(_ page: PageOutline<Item, ID>, _ window: Window<Item, ID>, _ join: Join<Item, ID>)
    -> Bool
  {
    if page.firstID(toward: direction).map({ vouches($0, window) }) == true { return true }
    guard let inner = window.pages[window.edgeNumber(direction) - direction.step] else {
      return window.outermostID(direction) == nil && page.key == window.edge(direction)?.key
        && !window.leads[direction.opposite]
    }
    return join.touches(page, inner.outline)
  }

  /// Whether finding this row proves that nothing before it was missed. A cached edge page may hold pushed
  /// rows that can no longer be told from the server's, so then only its innermost row counts.
  private func vouches(_ id: ID, _ window: Window<Item, ID>) -> Bool {
    guard window.knows(id), let edge = window.edge(direction) else { return false }
    return !edge.page.isEdited || window.pageOfRow[id] != window.edgeNumber(direction)
      || id == edge.firstID(toward: direction)
  }
}
