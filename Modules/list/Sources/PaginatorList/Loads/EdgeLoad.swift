import PaginatorAsync

/// Loads the page beyond an edge, and makes sure that it joins the window without a hole.
struct EdgeLoad<Item: Sendable, ID: Hashable & Sendable> {
  typealias Step = LoadStep<Growth<Item, ID>>

  private enum Stage {
    /// Looking in the caches for a page that was dropped.
    case recalling
    case loading
    /// Reading back toward the window, because rows may have slid past the join.
    case rereading
    /// Reading on, because the window's rows have slid beyond the page that should have followed them.
    case chasing
    /// Reading one page on, to see whether the window's last rows were deleted or pushed along.
    case lookingAhead
    /// Reading the edge page again, to see whether rows slid by a page or the server ignores the position.
    case comparing
  }

  let direction: PageDirection
  private let freshness: Freshness
  private var stage = Stage.loading
  private var growth: Growth<Item, ID>
  private var recalled: Arrival<Item, ID>?
  private var pagesRead = 0

  init(_ direction: PageDirection, freshness: Freshness = .usual) {
    self.direction = direction
    self.freshness = freshness
    growth = Growth(direction: direction, run: [])
  }

  mutating func begin(in window: Window<Item, ID>, context: ListContext<Item, ID>) -> Step {
    guard let stop = window.trails[direction].last,
      stop.proof != nil || stop.key != window.key(toward: direction)
    else {
      return load(in: window, context: context)
    }
    stage = .recalling
    return .fetch(stop.key, .cacheOnly)
  }

  mutating func receive(
    _ result: Result<Arrival<Item, ID>, PaginatorError>, in window: Window<Item, ID>,
    context: ListContext<Item, ID>
  ) -> Step {
    let join = Join(direction: direction, context: context)
    switch (stage, result) {
    case (.recalling, _):
      recalled = try? result.get()
      return recall(in: window, join)
    case (.loading, .success(let page)):
      growth.run = [page]
      if page.page.isStale || freshness == .cacheOnly { return finishUnchecked(in: window, join) }
      guard join.endsOnARepeat(page.outline, window), let edge = window.edge(direction) else {
        return examine(in: window, join)
      }
      stage = .comparing
      return .fetch(edge.key, Freshness.since(context.now).policy())
    case (.comparing, .success(let page)):
      guard let last = growth.run.first?.outline, page.outline.firstReadID == last.firstReadID else {
        return examine(in: window, join)
      }
      var error = PaginatorError(
        .keyCycle,
        reason: "two positions give the same rows, so the server may not know the position's parameter")
      error.key = last.key
      return .fail(error)
    case (.comparing, .failure(let error)): return .fail(error)
    case (.loading, .failure(let error)):
      guard let recalled, freshness == .cacheOnly || (freshness == .usual && error.isTransient) else {
        return .fail(error)
      }
      growth.run = [recalled]
      return finishUnchecked(in: window, join)
    case (_, .failure(let error)):
      if stage == .rereading { growth.overlaps = runHasRows(of: window) }
      growth.isConfirmed = stage == .lookingAhead || growth.overlaps
      return error.code == .cancelled ? .fail(error) : .finish(growth)
    case (.rereading, .success(var page)):
      page.isReread = true
      // Pages beyond a new break are let go; they load again in their turn.
      let isAdjacent = growth.run.first.map {
        join.touches($0.outline, page.outline) || join.hasStoodStill(page.outline, before: $0.outline, window)
      }
      growth.run = [page] + (isAdjacent == true ? growth.run : [])
      return examine(in: window, join)
    case (.chasing, .success(var page)):
      guard page.outline.ids.contains(where: window.knows) else { return chase(from: page, context: context) }
      page.isReread = true
      (growth.run, growth.overlaps) = ([page], true)
      return .finish(growth)
    case (.lookingAhead, .success(let page)):
      if let last = growth.run.last, join.touches(page.outline, last.outline) { growth.run.append(page) }
      return .finish(growth)
    }
  }

  private mutating func recall(in window: Window<Item, ID>, _ join: Join<Item, ID>) -> Step {
    guard let recalled, let edge = window.edge(direction) else {
      return load(in: window, context: join.context)
    }
    let proof = TrailStop.Proof(page: recalled.outline.requestedAt, neighbour: edge.requestedAt)
    let isAsGoodAsNew =
      freshness == .usual && !recalled.page.isStale && !join.predates(recalled.outline, edge)
      && join.touches(recalled.outline, window)
    guard window.trails[direction].last?.proof == proof || isAsGoodAsNew else {
      return load(in: window, context: join.context)
    }
    growth.run = [recalled]
    noteOverlap(in: window)
    return .finish(growth)
  }

  private mutating func load(in window: Window<Item, ID>, context: ListContext<Item, ID>) -> Step {
    stage = .loading
    guard let key = window.key(toward: direction), let edge = window.edge(direction) else {
      return .finish(growth)
    }
    if window.isCycle(key, toward: direction, traits: context.traits) {
      var error = PaginatorError(.keyCycle)
      error.key = key
      return .fail(error)
    }
    return .fetch(key, freshness.policy(noEarlierThan: context.traits.isStable ? nil : edge.requestedAt))
  }

  /// The source cannot be asked, so the join is what it is.
  private mutating func finishUnchecked(in window: Window<Item, ID>, _ join: Join<Item, ID>) -> Step {
    if let page = growth.run.first?.outline, let edge = window.edge(direction) {
      growth.isConfirmed = !join.predates(page, edge) && join.touches(page, window)
    }
    noteOverlap(in: window)
    return .finish(growth)
  }

  private mutating func examine(in window: Window<Item, ID>, _ join: Join<Item, ID>) -> Step {
    let context = join.context
    guard let nearest = growth.run.first, let farthest = growth.run.last else { return .finish(growth) }
    if join.touches(nearest.outline, window) {
      noteOverlap(in: window)
      return lookAheadIfUnsure(from: farthest, in: window, context: context)
    }
    let inwardKey = nearest.page.key(toward: direction.opposite)
    if let inwardKey, pagesRead < context.config.maxRereadPages {
      return read(inwardKey, as: .rereading, context: context)
    }

    growth.overlaps = runHasRows(of: window)
    growth.isConfirmed = growth.overlaps
    let totalChange =
      Double(nearest.page.totalCount ?? 0) - Double(window.edge(direction)?.page.totalCount ?? 0)
    guard !growth.overlaps, context.traits.isPositional,
      inwardKey == nil || totalChange * Double(direction.step) > 0
    else {
      return .finish(growth)
    }
    pagesRead = 0
    return chase(from: farthest, context: context)
  }

  private mutating func chase(from page: Arrival<Item, ID>, context: ListContext<Item, ID>) -> Step {
    guard let key = page.page.key(toward: direction), pagesRead < context.config.maxRereadPages else {
      growth.isConfirmed = false
      return .finish(growth)
    }
    growth.isConfirmed = true
    return read(key, as: .chasing, context: context)
  }

  private func runHasRows(of window: Window<Item, ID>) -> Bool {
    growth.run.contains { $0.outline.ids.contains(where: window.knows) }
  }

  private mutating func noteOverlap(in window: Window<Item, ID>) {
    guard let ids = growth.run.first?.outline.ids else { return }
    // A page that comes back may have overlapped its neighbours, or have come to since.
    if !window.trails[direction].isEmpty, window.sharesARun(with: direction.ordered(ids), direction) {
      growth.overlaps = true
    }
    // Going backward, the row before the window can prove a join while the page reaches on into the window.
    guard direction == .backward, !growth.overlaps else { return }
    let boundary = window.edge(direction)?.precedingID.flatMap(ids.firstIndex)
    growth.overlaps = boundary.map { ids[$0...].contains(where: window.knows) } == true
  }

  private mutating func lookAheadIfUnsure(
    from farthest: Arrival<Item, ID>, in window: Window<Item, ID>, context: ListContext<Item, ID>
  ) -> Step {
    guard context.traits.isPositional, let key = farthest.page.key(toward: direction) else {
      return .finish(growth)
    }
    let placement = Placement(growth, in: window, context: context)
    guard let anchor = placement.lastAnchor, anchor.page == growth.run.count - 1, !placement.atEdge.isEmpty,
      anchor.id != window.outermostID(direction)
    else { return .finish(growth) }
    return read(key, as: .lookingAhead, context: context)
  }

  private mutating func read(_ key: String, as stage: Stage, context: ListContext<Item, ID>) -> Step {
    self.stage = stage
    pagesRead += 1
    return .fetch(key, Freshness.since(context.now).policy())
  }
}
