import PaginatorAsync

/// What each command, and each change in the paginator, sets going.
extension ListMachine {
  mutating func perform(_ command: PagedListCommand<ID>, caller: Int) {
    if [.refresh, .refreshInPlace].contains(command.kind) { rejection = nil }
    switch command.kind {
    case .start(let position):
      if reload != nil {
        reload?.activity.callers.append(caller)
      } else if hasLoaded {
        resume([caller])
      } else {
        beginReload(opening(position), callers: [caller])
      }
    case .jump(let position): beginReload(opening(position), callers: [caller])
    case .refresh:
      let plan = ReloadPlan<ID>(
        position: PagedListPosition(key: context.firstKey), freshness: .since(context.now))
      beginReload(plan, callers: [caller])
    case .refreshInPlace: beginReload(inPlace(since: context.now), callers: [caller])
    case .load(let direction): request(direction, catchingUp: false, caller: caller)
    case .catchUp(let direction): request(direction, catchingUp: true, caller: caller)
    case .retry: retry(caller: caller)
    case .settle: settledCallers.append(caller)
    }
  }

  mutating func switchFeed(
    firstKey: String, traits: PageKeyTraits, keepingRows: Bool, debounce: Duration?, caller: Int
  ) {
    (context.firstKey, context.traits) = (firstKey, traits)
    stopEdges()
    rejection = nil
    showsOldFeed = keepingRows && window.isLoaded
    if !showsOldFeed { install(Window(), anchor: nil) }
    beginReload(opening(nil), callers: [caller], after: debounce)
  }

  mutating func feedWasInvalidated() {
    if var plan = reload?.load.plan {
      // What it has loaded so far is stale now.
      guard reload?.activity.request != nil else { return }
      if plan.freshness != .cacheOnly { plan.freshness = .since(context.now) }
      beginReload(plan, callers: [], isAutomatic: hasLoaded)
    } else if hasLoaded {
      beginReload(inPlace(since: context.now), callers: [], isAutomatic: true)
    }
  }

  mutating func feedWasPurged(isCurrent: Bool) {
    guard isCurrent || showsOldFeed else { return }
    screen.pending.removeAll()
    install(Window(), anchor: nil)
    guard isCurrent else { return }
    stopReload()
    stopEdges()
    reloadFailure = (PaginatorError(.purged), opening(nil), nil)
  }

  /// The list is gone. Only its pending edits are left, to be committed to the caches.
  mutating func close() {
    stopReload()
    stopEdges()
    install(Window(), anchor: nil)
  }

  private mutating func request(_ direction: PageDirection, catchingUp: Bool, caller: Int) {
    guard hasStarted else {
      return beginReload(reloadFailure?.plan ?? opening(nil), callers: [caller])
    }
    // A catch-up must see what has arrived until now, which one already under way may not.
    if catchingUp, edges[direction].isCatchUp { restartWork(direction) }
    want(direction, caller: caller, isUrgent: true)
    if catchingUp { edges[direction].isCatchUp = true }
  }

  /// Repeats exactly what failed. The caller waits for all of it.
  private mutating func retry(caller: Int) {
    let failed = PageDirection.both.filter { edges[$0].error != nil }
    if let failure = reloadFailure {
      // A reader who has read on since must not be pulled away.
      let hasReadOn = hasLoaded && readerPage != nil && readerPage != (failure.readerPage ?? 0)
      return beginReload(hasReadOn ? inPlace(since: context.now) : failure.plan, callers: [caller])
    }
    if failed.contains(where: isRejected) { return perform(.refreshInPlace, caller: caller) }
    for direction in failed {
      let wasCatchUp = edges[direction].isCatchUp
      want(direction, caller: caller, isUrgent: true)
      edges[direction].isCatchUp = wasCatchUp
    }
    resume([caller])
  }

  /// Whether a running load still owes `caller` its outcome.
  func isWaiting(_ caller: Int) -> Bool {
    [reload?.activity, edges.forward.activity, edges.backward.activity].contains {
      $0?.callers.contains(caller) == true
    }
  }
}
