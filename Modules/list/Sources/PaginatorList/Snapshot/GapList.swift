/// A snapshot's inner gaps. Their indices are worked out when they are read, so that an event costs no more
/// for having many.
struct GapList: Equatable, Sendable {
  private var marks: [Timeline.GapMark] = []
  /// Whether the first and last of those are at the edges.
  private var hasEdgeGap = Sides(false)
  private var states: [PagedListGap.ID: PagedLoadState] = [:]
  /// Set for a preview or a test.
  private var fixed: [PagedListGap]?

  init(fixed: [PagedListGap]? = nil) { self.fixed = fixed }

  init(of timeline: Timeline, states: @autoclosure () -> [PagedListGap.ID: PagedLoadState]) {
    let edges = Sides(each: { timeline.edgeGap($0) != nil })
    guard timeline.gaps.count > PageDirection.both.count(where: { edges[$0] }) else { return }
    hasEdgeGap = edges
    marks = timeline.gaps
    self.states = states()
  }

  /// Of gaps with no visible row between them, apps see only the first. It tells of the loads in all.
  func gaps(index: (_ label: Int64) -> Int) -> [PagedListGap] {
    if let fixed { return fixed }
    var gaps: [PagedListGap] = []
    for mark in marks.dropFirst(hasEdgeGap.backward ? 1 : 0).dropLast(hasEdgeGap.forward ? 1 : 0) {
      let gap = PagedListGap(id: mark.id, index: index(mark.label))
      if gap.index != gaps.last?.index { gaps.append(gap) }
      guard let state = states[mark.id] else { continue }
      let shown = gaps.count - 1
      gaps[shown].state.isLoading = gaps[shown].state.isLoading || state.isLoading
      gaps[shown].state.error = gaps[shown].state.error ?? state.error
    }
    return gaps
  }
}
