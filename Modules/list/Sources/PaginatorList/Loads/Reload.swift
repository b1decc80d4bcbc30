import PaginatorAsync

/// What a new window is to hold.
struct ReloadPlan<ID: Hashable & Sendable> {
  var position: PagedListPosition<ID>
  var freshness: Freshness
  /// How many pages to load, from the position's page forward.
  var pageCount = 1
  /// The position is one that the list itself recorded. Its key may have expired, and its row may have moved.
  var isRecorded = false
  /// The reader goes on reading the old window meanwhile.
  var isInPlace = false
}

/// Builds a new window out of sight: for a start, a refresh, a jump or a switch.
struct Reload<Item: Sendable, ID: Hashable & Sendable> {
  typealias Step = LoadStep<Window<Item, ID>>

  private static var maxExtraPages: Int { 10 }

  private(set) var plan: ReloadPlan<ID>
  var draft = Window<Item, ID>()
  private var edgeLoad: EdgeLoad<Item, ID>?
  private var loads = Sides(0)
  private var isClosed = Sides(false)

  init(_ plan: ReloadPlan<ID>) { self.plan = plan }

  func begin() -> Step { .fetch(plan.position.key, plan.freshness.policy()) }

  mutating func receive(_ result: Result<Arrival<Item, ID>, PaginatorError>, context: ListContext<Item, ID>)
    -> Step
  {
    if let step = edgeLoad?.receive(result, in: draft, context: context) {
      return follow(step, context: context)
    }
    switch result {
    case .success(let page):
      draft.grow(by: Growth(direction: .forward, run: [page]), context: context)
      draft.trails = plan.position.trails
      return extend(context: context)
    case .failure(let error):
      if error.code == .notCached, plan.freshness == .cacheOnly {
        plan.freshness = .usual
        return begin()
      }
      return error.code == .invalidKey ? startOver(context: context) ?? .fail(error) : .fail(error)
    }
  }

  private mutating func follow(_ step: EdgeLoad<Item, ID>.Step, context: ListContext<Item, ID>) -> Step {
    switch step {
    case .fetch(let key, let policy): return .fetch(key, policy)
    case .finish(let growth): draft.grow(by: growth, context: context)
    case .fail(let error):
      // What only rounds a window off is left to its edge, which reports the failure when it is reached.
      let isEssential = plan.isInPlace && error.code != .keyCycle && error.code != .invalidKey
      guard !isEssential, error.code != .cancelled, let direction = edgeLoad?.direction else {
        return .fail(error)
      }
      isClosed[direction] = true
    }
    return extend(context: context)
  }

  private mutating func extend(context: ListContext<Item, ID>) -> Step {
    guard let direction = wantedDirections.first(where: { !isClosed[$0] && draft.key(toward: $0) != nil })
    else {
      return (draft.pageOfRow.isEmpty && plan.freshness != .cacheOnly ? startOver(context: context) : nil)
        ?? .finish(draft)
    }
    loads[direction] += 1
    var load = EdgeLoad<Item, ID>(direction, freshness: plan.freshness)
    let step = load.begin(in: draft, context: context)
    edgeLoad = load
    return follow(step, context: context)
  }

  /// Where the draft should still grow, the most wanted first.
  private var wantedDirections: [PageDirection] {
    guard plan.isRecorded, loads.forward + loads.backward - Self.maxExtraPages < plan.pageCount - 1 else {
      return []
    }
    if plan.freshness == .cacheOnly { return PageDirection.both.filter { loads[$0] == 0 } }
    var wanted: [PageDirection] = loads.forward + 1 < plan.pageCount ? [.forward] : []
    if draft.isAtEnd(.forward), draft.pages.values.count(where: { !$0.rows.isEmpty }) < plan.pageCount {
      wanted.append(.backward)
    }

    guard let anchor = plan.position.anchor, draft.pageOfRow[anchor] == nil else { return wanted }
    let found = PageDirection.both.filter {
      plan.position.neighbours[$0].contains { draft.pageOfRow[$0] != nil }
    }
    // With neighbours on both sides, the anchor is gone. With those of one side, it lies toward the other.
    return wanted + (found.count == 2 ? [] : found.first.map { [$0.opposite] } ?? PageDirection.both)
  }

  /// A recorded key that leads nowhere any more gives way to the first page.
  private mutating func startOver(context: ListContext<Item, ID>) -> Step? {
    guard plan.isRecorded, plan.position.key != context.firstKey else { return nil }
    var next = plan
    next.position = PagedListPosition(key: context.firstKey, anchor: plan.position.anchor)
    next.position.neighbours = plan.position.neighbours
    self = Reload(next)
    return begin()
  }
}

extension PagedListPosition {
  /// The anchor if it survives, or else its nearest neighbour that does.
  func survivor(where survives: (ID) -> Bool) -> ID? {
    if let anchor, survives(anchor) { return anchor }
    let nearest = PageDirection.both.compactMap { neighbours[$0].enumerated().first { survives($0.element) } }
    return nearest.min { $0.offset < $1.offset }?.element
  }
}
