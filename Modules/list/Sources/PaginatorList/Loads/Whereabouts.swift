import PaginatorAsync

/// What a draft shows of the reader's rows: each is there, is gone from the server, or has yet to be found.
struct Whereabouts<Item: Sendable, ID: Hashable & Sendable> {
  /// The anchor among its neighbours, in the feed's order: whether the draft has each.
  private let isFound: [Bool]
  /// Whether it has each in a place that says something of the rows beside it.
  private let isLandmark: [Bool]
  private let isOnePage: Bool
  /// The indices of the anchor, and of the rows in view.
  private let sought: [Int]
  private let isAtEnd: Sides<Bool>
  private let hasGap: Bool
  /// The sides on which the draft could not be read any farther.
  private let isStopped: Sides<Bool>
  private let lacksRowsAcrossGap: Bool

  init(_ plan: ReloadPlan<ID>, in draft: Timeline<Item, ID>, isStopped: Sides<Bool> = Sides(false)) {
    let (before, after) = (plan.position.neighbours.backward, plan.position.neighbours.forward)
    let line = plan.position.anchor.map { before.reversed() + [$0] + after } ?? []
    isFound = line.map(draft.rows.contains)
    isLandmark = line.map { draft.rows.place(of: $0).map { $0.standing != .stray } ?? false }
    isOnePage = draft.pages.numbers.count == 1
    sought = line.isEmpty ? [] : [before.count] + line.indices.filter { plan.inView.contains(line[$0]) }
    lacksRowsAcrossGap = !plan.acrossGap.allSatisfy(draft.rows.contains)
    self.isStopped = isStopped
    isAtEnd = Sides(backward: draft.pages.isAtEnd(.backward), forward: draft.pages.isAtEnd(.forward))
    hasGap = draft.pages.segments.count > 1
  }

  var foundCount: Int { isFound.count { $0 } }

  var hasAnchor: Bool { sought.first.map { isFound[$0] } ?? true }

  /// Where rows that are missing may lie. With neighbours on both sides a row is gone, and with those of one side
  /// it lies toward the other.
  var directionsToSearch: [PageDirection] {
    var wanted: [PageDirection] = []
    for index in sought where !isFound[index] {
      let unmet = PageDirection.both.filter { !neighbours(of: index, $0).contains(true) }
      // The anchor comes first: the rows in view with it say nothing until it is placed.
      if index == sought.first, !unmet.isEmpty { return unmet + (isOnePage ? PageDirection.both : []) }
      // The neighbours may be rows that every reply repeats, which a second page would show.
      wanted += isOnePage ? unmet + PageDirection.both : unmet
    }
    return wanted
  }

  /// Whether every row that is missing is known to be gone.
  var isKnown: Bool {
    let isWholeFeed = isAtEnd == Sides(true) && !hasGap
    return isWholeFeed || !lacksRowsAcrossGap && sought.allSatisfy { isFound[$0] || isGone($0) }
  }

  private func neighbours(of index: Int, _ side: PageDirection) -> [Bool] {
    side == .forward ? Array(isLandmark[(index + 1)...]) : isLandmark[..<index].reversed()
  }

  private func isGone(_ index: Int) -> Bool {
    guard !hasGap, !isOnePage || isStopped == Sides(false) else { return false }
    let open = PageDirection.both.filter { !isAtEnd[$0] && !neighbours(of: index, $0).contains(true) }
    guard let side = open.first else { return true }
    // The list knew of nothing on that side. A near neighbour will do then, but a far one may be a pinned row.
    let other = neighbours(of: index, side.opposite)
    return neighbours(of: index, side).isEmpty && !isStopped[side]
      && other.prefix((other.count + 1) / 2).contains(true)
  }
}
