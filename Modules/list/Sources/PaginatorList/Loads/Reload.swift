import PaginatorAsync

/// Builds a new timeline, the draft, out of sight: for a start, a refresh, a jump or a switch.
///
/// 1. Fetch the position's page.
/// 2. If that key has moved away from the reader's rows, try once where they should be now.
/// 3. Fill the draft's edges until it has the pages that the plan wants, and the reader's rows.
///
/// A position with saved pages opens by ``Reopening`` instead: first if they are a whole timeline, and otherwise
/// if the caches have other rows under its key.
struct Reload<Item: Sendable, ID: Hashable & Sendable> {
  typealias Step = LoadStep<Void>

  private enum Stage {
    case opening
    case reopening(Reopening<Item, ID>)
    case detouring
    case filling(Fill<Item, ID>)
  }

  private(set) var plan: ReloadPlan<ID>
  private(set) var draft = Timeline<Item, ID>()
  private var stage = Stage.opening
  private var fills = Sides(0)
  private var isStopped = Sides(false)
  private var searchesFirst = PageDirection.forward

  init(_ plan: ReloadPlan<ID>) {
    self.plan = plan
    if plan.readsSavedPages, plan.freshness == .cacheOnly, let pages = plan.position.pages,
      !pages.pages.isEmpty
    {
      stage = .reopening(Reopening(pages))
    }
  }

  /// Whether the draft has each of the reader's rows, or shows that it is gone.
  var accountsForReader: Bool { Whereabouts(plan, in: draft).isKnown }

  func begin() -> Step {
    if case .reopening(let reopening) = stage { return reopening.begin() }
    return .fetch(plan.position.key, plan.freshness.policy())
  }

  mutating func receive(_ result: Result<Run<Item, ID>.Page, PaginatorError>, rule: SeamRule<Item, ID>)
    -> Step
  {
    let context = rule.context
    switch (stage, result) {
    case (.filling(var fill), _):
      let step = fill.receive(result, in: draft, rule: rule)
      return follow(step, of: fill, context: context)
    case (.reopening(var reopening), _):
      let step = reopening.receive(try? result.get(), into: &draft, rule: rule)
      stage = .reopening(reopening)
      guard case .finish = step else { return step }
      let hasReader = plan.position.anchor == nil || plan.position.survivor(where: draft.rows.contains) != nil
      return draft.isLoaded && hasReader ? step : tryNextWayToOpen()
    case (.opening, .success(let reply)):
      draft = Timeline(reply, trails: plan.position.trails, context: context)
      guard let key = detour(from: reply.outline, context: context) else { return extend(context: context) }
      stage = .detouring
      return .fetch(key, plan.freshness.policy())
    case (.opening, .failure(let error)):
      if error.code == .notCached, plan.freshness == .cacheOnly { return tryNextWayToOpen() }
      return error.code == .invalidKey
        ? startOver(isRejected: true, context: context) ?? .fail(error) : .fail(error)
    case (.detouring, _):
      if case .success(let reply) = result { consider(reply, context: context) }
      return extend(context: context)
    }
  }

  mutating func apply(_ edit: ListEdit<Item, ID>, context: ListContext<Item, ID>) {
    draft.apply(edit, context: context)
    guard case .filling(var fill) = stage else { return }
    fill.apply(edit, context: context)
    stage = .filling(fill)
  }

  /// Marks the draft's page at a place stale. Returns false if it has none there.
  mutating func doubtPage(at target: InsertionTarget<ID>) -> Bool {
    guard let page = draft.page(at: target) else { return false }
    draft.changePages { $0.markReplyStale(page) }
    return true
  }

  /// The key at which the position's rows should be, if its own key gives others now.
  private func detour(from page: PageOutline<Item, ID>, context: ListContext<Item, ID>) -> String? {
    guard plan.isRecorded, plan.freshness != .cacheOnly else { return nil }
    let rows = Whereabouts(plan, in: draft)
    guard !rows.hasAnchor, rows.foundCount * 2 <= page.ids.count, !rows.isKnown else { return nil }
    guard let growth = page.growth(since: plan.position.totalCount), abs(growth) > context.pageSize else {
      return plan.position.onwardKey
    }
    return page.key(growth, rowsAfter: page.key, context: context).flatMap { $0 == page.key ? nil : $0 }
  }

  /// Moves the draft to the page of a detour, if the reader's rows can be reached from there.
  private mutating func consider(_ reply: Run<Item, ID>.Page, context: ListContext<Item, ID>) {
    let moved = Timeline(reply, context: context)
    if context.traits.isPositional {
      if Whereabouts(plan, in: moved).foundCount > Whereabouts(plan, in: draft).foundCount { draft = moved }
      return
    }
    let back: PageDirection = draft.pages.outline(at: .forward)?.page.nextKey == nil ? .forward : .backward
    guard reply.outline.key(toward: back) != nil else { return }
    (draft, searchesFirst) = (moved, back)
  }

  private mutating func follow(
    _ step: Fill<Item, ID>.Step, of fill: Fill<Item, ID>, context: ListContext<Item, ID>
  ) -> Step {
    switch step {
    case .fetch(let key, let policy):
      stage = .filling(fill)
      return .fetch(key, policy)
    case .finish(let seam): draft.splice(seam, context: context)
    case .fail(let error):
      // What only rounds a draft off is left to its edge, which reports the failure when it is reached.
      if plan.isInPlace, error.code != .keyCycle, error.code != .invalidKey { return .fail(error) }
      isStopped[fill.direction] = true
    }
    return extend(context: context)
  }

  private mutating func extend(context: ListContext<Item, ID>) -> Step {
    guard let direction = wantedDirections.first(where: { !isStopped[$0] && !draft.pages.isAtEnd($0) }) else {
      return conclude(context: context)
    }
    fills[direction] += 1
    var fill = Fill<Item, ID>(direction, freshness: plan.freshness)
    let step = fill.begin(in: draft, context: context)
    return follow(step, of: fill, context: context)
  }

  private mutating func conclude(context: ListContext<Item, ID>) -> Step {
    guard plan.freshness == .cacheOnly else {
      return (draft.isBlank(context) ? startOver(isRejected: false, context: context) : nil) ?? .finish(())
    }
    // A newer page has taken the key of the reader's, whose rows must be looked for.
    let hasLostReader = plan.isRecorded && !Whereabouts(plan, in: draft).isKnown
    return hasLostReader ? tryNextWayToOpen() : .finish(())
  }

  /// The caches are tried by the position's key and by its saved pages, and then the source.
  private mutating func tryNextWayToOpen() -> Step {
    restart { plan in
      guard plan.readsSavedPages else {
        if plan.position.pages == nil { plan.freshness = .usual } else { plan.readsSavedPages = true }
        return
      }
      if plan.position.pages?.isWhole != true { plan.freshness = .usual }
      (plan.position.pages, plan.readsSavedPages) = (nil, false)
    }
  }

  /// Where the draft should still grow, the most wanted first.
  private var wantedDirections: [PageDirection] {
    guard plan.isRecorded, fills.forward + fills.backward - plan.extraPages < plan.pageCount - 1 else {
      return []
    }
    if plan.freshness == .cacheOnly { return PageDirection.both.filter { fills[$0] == 0 } }
    let pagesWithRows = draft.pages.numbers.count(where: draft.rows.hasRows)
    let roundingOff: [PageDirection] =
      if draft.pages.isAtEnd(.forward) {
        pagesWithRows < plan.pageCount ? [.backward] : []
      } else {
        fills.forward + 1 < plan.pageCount && searchesFirst == .forward ? [.forward] : []
      }
    let sought = Whereabouts(plan, in: draft).directionsToSearch
    return roundingOff + [searchesFirst, searchesFirst.opposite].filter(sought.contains)
  }

  /// A recorded key that leads nowhere any more gives way to the first page.
  private mutating func startOver(isRejected: Bool, context: ListContext<Item, ID>) -> Step? {
    guard plan.isRecorded, plan.position.key != context.firstKey else { return nil }
    return restart { plan in
      let old = plan.position
      plan.startAtFirstPage(context: context)
      if isRejected {
        plan.extraPages += min(
          max(old.trails.backward.count, old.trails.forward.count), ReloadPlan<ID>.maxDepth)
      }
    }
  }

  private mutating func restart(_ change: (inout ReloadPlan<ID>) -> Void) -> Step {
    var plan = plan
    change(&plan)
    self = Reload(plan)
    return begin()
  }
}
