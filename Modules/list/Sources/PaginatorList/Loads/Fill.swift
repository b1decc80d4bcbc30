import PaginatorAsync

/// The requests that put a page into a gap. Every load of a list, and every page after the first of
/// a reload, is one of these.
///
/// 1. If a page was dropped there, look for it in the caches.
/// 2. Ask for the key that leads into the gap.
/// 3. If ``SeamRule`` cannot close the seam with the reply, hand over to a ``Search``.
///
/// A catch-up reopens an ended edge: it asks for the edge's own page again, and always searches on to the end.
/// At an inner gap, ``GapRoute`` gives the key, and the timeline that comes with each reply faces that gap.
struct Fill<Item: Sendable, ID: Hashable & Sendable> {
  typealias Step = LoadStep<Seam<Item, ID>>
  typealias Reply = Run<Item, ID>.Page

  private enum Stage {
    /// Looking in the caches for the dropped page.
    case recalling
    /// Asking for the way in. A key that has been followed before is asked anew, since it may be a cycle.
    case entering(isRetracing: Bool)
    /// The source has failed, so the dropped page will do whatever its age.
    case recallingAfter(PaginatorError)
    /// Reading the edge's page again, to see whether rows slid by a page or the server ignores the position.
    case comparing(held: Timeline<Item, ID>)
    /// Reading the repeated page once more, since rows may have slid there and back.
    case confirming(held: Timeline<Item, ID>)
    case searching(Search<Item, ID>)
    /// Asking for a page whose key back leads into the gap.
    case turning
    /// Asking for the first page.
    case askingForLatest
  }

  let direction: PageDirection
  let isCatchUp: Bool
  /// Nil at an edge.
  private(set) var route: GapRoute?
  private let freshness: Freshness
  private var stage = Stage.recalling
  /// Its request was made by a ``Lookahead``, perhaps before the edge's page was read.
  var tookEarlyRequest = false

  /// Whether it is simply asking for the page after the edge's.
  var leadsOn: Bool {
    if case .entering(isRetracing: false) = stage { !isCatchUp && route == nil } else { false }
  }

  init(_ direction: PageDirection, freshness: Freshness = .usual, isCatchUp: Bool = false) {
    self.direction = direction
    self.freshness = freshness
    self.isCatchUp = isCatchUp
  }

  init(_ route: GapRoute) {
    self.init(route.frontier.direction, freshness: route.freshness)
    self.route = route
    if route.way.kind == .turn { stage = .turning }
  }

  /// Loads the first page anew, as the newest rows at one edge.
  init(latestAt side: PageDirection) {
    self.init(side)
    stage = .askingForLatest
  }

  mutating func begin(in timeline: Timeline<Item, ID>, context: ListContext<Item, ID>) -> Step {
    if case .askingForLatest = stage {
      return .fetch(context.firstKey, Freshness.since(context.now).policy())
    }
    if case .turning = stage, let route { return .fetch(route.way.key, .standard) }
    guard let stop = stopToRecall(in: timeline) else { return enter(timeline, context: context) }
    return .fetch(stop.key, .cacheOnly)
  }

  mutating func receive(
    _ result: Result<Reply, PaginatorError>, in timeline: Timeline<Item, ID>, rule: SeamRule<Item, ID>
  ) -> Step {
    switch (stage, result) {
    case (.askingForLatest, .success(let reply)):
      if let error = rule.misplacement(ofFirstPage: reply.outline, at: direction, of: timeline) {
        return .fail(error)
      }
      // It is judged when it is shown, which for staged rows is later.
      return .finish(Seam(Run(pages: [reply]), toward: direction, verdict: .unknown))
    case (.turning, .success(let reply)):
      guard let key = reply.outline.key(toward: direction) else {
        return .finish(Seam(Run(pages: []), toward: direction, verdict: .unknown))
      }
      stage = .entering(isRetracing: false)
      return .fetch(key, freshness.policy())
    case (.askingForLatest, .failure(let error)), (.turning, .failure(let error)): return .fail(error)
    case (.recalling, .success(let reply)) where freshness == .cacheOnly:
      return .finish(rule.judge(Run(pages: [reply]), against: timeline, toward: direction))
    // The edge's key did not lead to the page that followed, so what is cached under it belongs elsewhere.
    case (.recalling, .failure(let error)) where freshness == .cacheOnly: return .fail(error)
    case (.recalling, _):
      return (try? result.get()).flatMap { recall($0, in: timeline, rule) }
        ?? enter(timeline, context: rule.context)
    case (.entering(let isRetracing), .success(let reply)):
      return examine(reply, isRetracing: isRetracing, in: timeline, rule)
    case (.entering, .failure(let error)):
      guard freshness == .usual, error.isTransient, let stop = stopToRecall(in: timeline) else {
        return .fail(error)
      }
      stage = .recallingAfter(error)
      return .fetch(stop.key, .cacheOnly)
    case (.recallingAfter, .success(let reply)):
      return .finish(rule.judge(Run(pages: [reply]), against: timeline, toward: direction))
    case (.recallingAfter(let error), .failure), (.comparing, .failure(let error)),
      (.confirming, .failure(let error)):
      return .fail(error)
    case (.comparing(let held), .success(let again)):
      guard let repeated = held.pages.outline(at: direction), again.outline.page.nextKey == repeated.key,
        Self.repeats(repeated, again.outline)
      else {
        return search(from: held, in: timeline, rule)
      }
      stage = .confirming(held: held)
      return .fetch(repeated.key, .reload)
    case (.confirming(let held), .success(let again)):
      guard let repeated = held.pages.outline(at: direction), again.outline.readIDs == repeated.readIDs else {
        return search(from: Timeline(again, context: rule.context), in: timeline, rule)
      }
      let reason = "two positions give the same rows, so the server may not know the position's parameter"
      return .fail(Self.cycle(at: repeated.key, reason: reason))
    case (.searching(var search), _):
      let step = search.receive(result, in: timeline, rule: rule)
      stage = .searching(search)
      return step
    }
  }

  /// An edit reaches the replies that are being held too.
  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    switch stage {
    case .comparing(var held):
      held.apply(edit, context: context)
      stage = .comparing(held: held)
    case .confirming(var held):
      held.apply(edit, context: context)
      stage = .confirming(held: held)
    case .searching(var search):
      search.apply(edit, context: context)
      stage = .searching(search)
    case .recalling, .entering, .recallingAfter, .turning, .askingForLatest: break
    }
  }

  private func wayIn(_ timeline: Timeline<Item, ID>) -> WayIn? {
    route?.way ?? timeline.pages.wayIn(direction)
  }

  private func stopToRecall(in timeline: Timeline<Item, ID>) -> TrailStop? {
    guard let way = wayIn(timeline), way.kind != .again,
      let stop = timeline.pages.nearestStop(direction)
    else { return nil }
    return stop.pair != nil || stop.key != way.key ? stop : nil
  }

  /// Takes a cached page that is the one that was dropped, or else is as good as the source's.
  private func recall(_ reply: Reply, in timeline: Timeline<Item, ID>, _ rule: SeamRule<Item, ID>) -> Step? {
    guard let edge = timeline.pages.outline(at: direction) else { return nil }
    let pair = TrailStop.Pair(page: reply.outline.requestedAt, neighbour: edge.requestedAt)
    let isReturning = timeline.pages.nearestStop(direction)?.pair == pair
    let isTooOld = rule.context.config.revalidatesOlderPages && reply.outline.requestedAt < edge.requestedAt
    guard isReturning || (freshness == .usual && !reply.outline.page.isStale && !isTooOld) else { return nil }
    let seam = rule.judge(
      Run(pages: [reply]), against: timeline, toward: direction, on: isReturning ? .returning : .usual)
    return seam.verdict == .closed && !seam.leavesGap ? .finish(seam) : nil
  }

  private mutating func enter(_ timeline: Timeline<Item, ID>, context: ListContext<Item, ID>) -> Step {
    guard let edge = timeline.pages.outline(at: direction) else { return .fail(PaginatorError(.notCached)) }
    let way = wayIn(timeline) ?? WayIn(key: edge.key, kind: .again)
    // Keys that count rows recur honestly when rows slide, and can only fail to advance.
    let isFollowed =
      context.traits.isPositional ? way.key == edge.key : timeline.pages.hasPage(withKey: way.key)
    let isRetracing = way.kind == .onward && isFollowed && freshness != .cacheOnly
    stage = .entering(isRetracing: isRetracing)
    if isRetracing || isCatchUp { return .fetch(way.key, Freshness.since(context.now).policy()) }
    let takesOlderPages = context.traits.isStable && !context.config.revalidatesOlderPages
    return .fetch(way.key, freshness.policy(noEarlierThan: takesOlderPages ? nil : edge.requestedAt))
  }

  private mutating func examine(
    _ reply: Reply, isRetracing: Bool, in timeline: Timeline<Item, ID>, _ rule: SeamRule<Item, ID>
  ) -> Step {
    let (run, outline, context) = (Run(pages: [reply]), reply.outline, rule.context)
    if isRetracing, goesRound(run, in: timeline, context: context) {
      return .fail(Self.cycle(at: outline.key, reason: nil))
    }
    let seam = rule.judge(run, against: timeline, toward: direction, on: isCatchUp ? .catchUp : .usual)
    let isPlain = seam.verdict == .closed && seam.overlap == nil
    if tookEarlyRequest, !isPlain || seam.leavesGap, let edge = timeline.pages.outline(at: direction),
      outline.requestedAt < edge.requestedAt
    {
      tookEarlyRequest = false
      return enter(timeline, context: context)
    }
    // With the source out of reach, the seam is what it is.
    if isPlain || outline.page.isStale || freshness == .cacheOnly { return .finish(seam) }
    if route?.way.kind == .first { return .finish(seam) }
    // After a link that skips, a search would only read into the gap. A short reply is worth a look, though.
    if direction == context.traits.skipsToNewest, seam.verdict == .unknown,
      outline.ids.count >= context.pageSize,
      wayIn(timeline)?.kind ?? .onward == .onward
    {
      return .finish(rule.judge(newest: run, against: timeline, toward: direction))
    }

    let held = Timeline(reply, context: context)
    guard context.traits.isPositional, direction == .forward,
      wayIn(timeline)?.kind == .onward,
      let edge = timeline.pages.outline(at: direction), edge.key != outline.key, Self.repeats(outline, edge)
    else { return search(from: held, in: timeline, rule) }
    stage = .comparing(held: held)
    return .fetch(edge.key, Freshness.since(context.now).policy())
  }

  private mutating func search(
    from first: Timeline<Item, ID>, in timeline: Timeline<Item, ID>, _ rule: SeamRule<Item, ID>
  ) -> Step {
    var search = Search(from: first, toward: direction, isCatchUp: isCatchUp)
    let step = search.next(in: timeline, rule: rule)
    stage = .searching(search)
    return step
  }

  /// Whether a key that was asked anew has brought nothing new, and leads on to a key that was followed too.
  private func goesRound(
    _ run: Run<Item, ID>, in timeline: Timeline<Item, ID>, context: ListContext<Item, ID>
  ) -> Bool {
    guard let onward = run.outline(at: direction)?.key(toward: direction),
      timeline.pages.hasPage(withKey: onward),
      !run.contains(where: {
        timeline.place(of: $0, inSegmentAt: direction) == nil && !context.pins.contains($0)
      }),
      let edge = timeline.pages.outline(at: direction)
    else { return false }
    // Passing rows that the list holds beyond the edge's page is progress too.
    guard let last = timeline.end(of: edge, toward: direction, context: context) else { return true }
    return run.contains { $0 == last }
      || timeline.place(of: last, inSegmentAt: direction) != nil
        && timeline.landmarks(beyond: last, toward: direction, limit: 1).isEmpty
  }

  /// Whether a page holds all the rows of the one before it, in the same places.
  private static func repeats(_ page: PageOutline<Item, ID>, _ before: PageOutline<Item, ID>) -> Bool {
    // After a first page of one row, that row rightly precedes the next page.
    let isOverlap = before.readIDs.count == 1 && page.precedingID != nil
    return !before.ids.isEmpty && !isOverlap && page.readIDs.starts(with: before.readIDs)
      && page.page.totalCount == before.page.totalCount
  }

  private static func cycle(at key: String, reason: String?) -> PaginatorError {
    var error = PaginatorError(.keyCycle, reason: reason)
    error.key = key
    return error
  }
}
