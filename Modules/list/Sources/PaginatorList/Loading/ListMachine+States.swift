import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The states of a list's loads, as a snapshot tells them.
extension ListMachine {
  /// The list as a snapshot would show it. The arguments are what only its content knows.
  func outline(total: Int?, hiddenCount: Int, extra: PageExtra?) -> ListOutline {
    var status = ListStatus(
      totalCount: total, refresh: refreshState, previous: state(at: .backward), next: state(at: .forward),
      hasLoaded: list.hasLoaded, isStale: list.isStale, leftOutSources: leftOutSources,
      stagedCount: list.stagedCount, hiddenCount: hiddenCount, anchorVersion: list.anchorVersion,
      anchorSlot: list.anchor.flatMap(list.slot), placeholders: list.slots.placeholders,
      extra: timeline.isLoaded ? extra : nil)
    // A table's total is the feed's only once the server has no more.
    if source.traits.isBackfilled, !status.next.isAtEnd { status.totalCount = nil }
    return ListOutline(
      rows: list.rows, gaps: GapList(of: timeline, states: gapStates), anchor: list.anchor, status: status)
  }

  private var leftOutSources: [Int: PaginatorError] {
    guard list.hasLoaded, timeline.incompleteCount > 0 else { return [:] }
    return timeline.pieces.reduce(into: [:]) { sources, piece in
      sources.merge(piece.reply.leftOutSources) { first, _ in first }
    }
  }

  private var refreshState: PagedLoadState {
    var state = PagedLoadState()
    // Rows that are renewed as the reader nears them need no spinner.
    state.isLoading = loads[.opening] != nil || isRenewingOnRequest
    state.error = (loads.failure(of: .opening) ?? loads.failure(of: .renewal))?.error
    return state
  }

  private func state(at side: PageDirection) -> PagedLoadState {
    let hasLoaded = list.hasLoaded
    var state = state(ofGap: hasLoaded ? timeline.edgeGap(side) : nil) {
      $0 == .latest(side) || $0 == .edge(side)
    }
    state.isAtEnd = hasLoaded && timeline.isAtEnd(side) && (side == .backward || nextBatch == nil)
    state.hasMore = hasLoaded && !state.isAtEnd
    return state
  }

  /// The states of the inner gaps that are loading or have failed.
  private var gapStates: [PagedListGap.ID: PagedLoadState] {
    var states: [PagedListGap.ID: PagedLoadState] = [:]
    for goal in loads.loads.map(\.goal) + loads.failures.map(\.goal) {
      for index in gaps(concerning: goal) {
        guard let id = timeline.parts[index].gap?.id else { continue }
        states[id] = state(ofGap: index) { $0 == .gap(id) }
        states[id]?.hasMore = true
      }
    }
    return states
  }

  private func state(ofGap gap: Int?, orGoal isOwn: (Load.Goal) -> Bool) -> PagedLoadState {
    func matters(_ goal: Load.Goal) -> Bool {
      if case .page = goal, let gap { gaps(concerning: goal).contains(gap) } else { isOwn(goal) }
    }
    var state = PagedLoadState()
    state.isLoading = loads.loads.contains { matters($0.goal) }
    state.error = loads.failures.last { matters($0.goal) }?.error
    return state
  }

  private func gaps(concerning goal: Load.Goal) -> [Int] {
    switch goal {
    case .gap(let id): timeline.innerGap(id).map { [$0] } ?? []
    case .page(let index):
      timeline.parts(at: index..<index + rowsPerPage, firstIndexes: list.firstIndexes).filter {
        timeline.parts[$0].gap != nil
      }
    default: []
    }
  }
}
