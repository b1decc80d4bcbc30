import PaginatorAsync

/// The states of a list's loads, as a snapshot tells them.
extension ListMachine {
  var refreshState: PagedLoadState {
    var state = PagedLoadState()
    // Rows that are renewed as the reader nears them need no spinner.
    state.isLoading = loads[.opening] != nil || isRenewingOnRequest
    state.error = (loads.failure(of: .opening) ?? loads.failure(of: .renewal))?.error
    return state
  }

  func state(at side: PageDirection) -> PagedLoadState {
    var state = state(of: [.latest(side), .edge(side)], gap: list.hasLoaded ? timeline.edgeGap(side) : nil)
    state.isAtEnd = list.hasLoaded && timeline.isAtEnd(side) && (side == .backward || nextBatch == nil)
    state.hasMore = list.hasLoaded && !state.isAtEnd
    return state
  }

  /// The states of the inner gaps that are loading or have failed.
  var gapStates: [PagedListGap.ID: PagedLoadState] {
    var states: [PagedListGap.ID: PagedLoadState] = [:]
    for goal in loads.loads.map(\.goal) + loads.failures.map(\.goal) {
      for index in gaps(concerning: goal) {
        guard let id = timeline.parts[index].gap?.id else { continue }
        states[id] = state(of: [.gap(id)], gap: index)
        states[id]?.hasMore = true
      }
    }
    return states
  }

  private func state(of goals: [Load.Goal], gap: Int?) -> PagedLoadState {
    func matters(_ goal: Load.Goal) -> Bool {
      if case .page = goal, let gap { gaps(concerning: goal).contains(gap) } else { goals.contains(goal) }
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
