import PaginatorAsync

/// Leaving pages behind, and finding the way back to them.
extension Window {
  /// Drops the page at an edge, remembering how to get it back.
  mutating func dropPage(at direction: PageDirection) {
    guard numbers.count > 1, let dropped = removePage(at: direction), let inner = edge(direction) else {
      return
    }
    var stop = Self.stop(for: dropped.outline, beyond: inner, direction)
    if unconfirmedPages.remove(joinNumber(at: direction)) == nil {
      stop.proof = TrailStop.Proof(page: dropped.outline.requestedAt, neighbour: inner.requestedAt)
    }
    trails[direction].append(stop)

    // Where pages overlapped, the dropped one held rows for its neighbours. They must stay, because a later
    // join is judged by what those neighbours contained.
    let claimed = Set(numbers(from: direction).prefix(8).flatMap { pages[$0]?.outline.ids ?? [] })
    let kept = dropped.rows.filter { claimed.contains($0.id) }
    guard !kept.isEmpty else { return }
    changeRows(ofPage: edgeNumber(direction)) {
      $0.insert(contentsOf: kept, at: direction == .forward ? $0.count : 0)
    }
  }

  /// Notes that the window has grown by the page of `key`: either the next stop, or a different path.
  mutating func advanceTrail(_ direction: PageDirection, to key: String) {
    if trails[direction].last?.key == key {
      trails[direction].removeLast()
    } else {
      followedKeys.subtract(trails[direction].map(\.key))
      trails[direction] = []
    }
    followedKeys.insert(key)
  }

  /// Whether following the edge's own key would lead back to a page already passed.
  func isCycle(_ key: String, toward direction: PageDirection, traits: PageKeyTraits) -> Bool {
    // Counting keys recur honestly when rows slide, and can only fail to advance. A catch-up can leave two
    // pages under one key, the outer of which then comes back by its trail.
    if traits.isPositional { return key == edge(direction)?.key && key != trails[direction].last?.key }
    return followedKeys.contains(key) && !trails[direction].reversed().contains { $0.key == key }
  }

  /// A position on page `number`, from which a new window can be grown.
  func position(onPage number: Int, anchor: ID?, neighbourCount: Int) -> PagedListPosition<ID>? {
    guard let page = pages[number] else { return nil }
    var position = PagedListPosition(key: page.outline.key, anchor: anchor)
    for direction in PageDirection.both {
      position.trails[direction] = trails[direction].map { TrailStop(key: $0.key, isOnlyWay: $0.isOnlyWay) }
      for outer in numbers(from: direction).prefix(while: { $0 != number }) {
        guard let outline = pages[outer]?.outline, let inner = pages[outer - direction.step]?.outline else {
          continue
        }
        position.trails[direction].append(Self.stop(for: outline, beyond: inner, direction))
      }
      position.neighbours[direction] = anchor.map { ids(beyond: $0, direction, count: neighbourCount) } ?? []
    }
    return position
  }

  /// Whether `ids` run along a stretch of the window, or through its edge. A ranked feed repeats rows too, but here and there.
  func sharesARun(with ids: [ID], _ direction: PageDirection) -> Bool {
    let known = ids.filter(knows)
    guard let first = known.first else { return false }
    if known == [outermostID(direction)] { return true }
    return known.count > 1
      && self.ids(beyond: first, direction, count: ids.count).filter(Set(known).contains)
        == Array(known.dropFirst())
  }

  func ids(beyond id: ID, _ direction: PageDirection, count: Int) -> [ID] {
    guard let start = pageOfRow[id] else { return [] }
    let rows = stride(from: start, through: edgeNumber(direction), by: direction.step).lazy
      .flatMap { direction.ordered(pages[$0]?.rows ?? []) }
    return Array(rows.map(\.id).drop { $0 != id }.dropFirst().prefix(count))
  }

  private static func stop(
    for outline: PageOutline<Item, ID>, beyond inner: PageOutline<Item, ID>, _ direction: PageDirection
  ) -> TrailStop {
    TrailStop(key: outline.key, isOnlyWay: inner.page.key(toward: direction) == nil)
  }
}
