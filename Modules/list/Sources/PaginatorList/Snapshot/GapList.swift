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

  init(of timeline: Timeline, states: [PagedListGap.ID: PagedLoadState]) {
    hasEdgeGap = Sides(each: { timeline.edgeGap($0) != nil })
    let edgeCount = PageDirection.both.count { hasEdgeGap[$0] }
    guard timeline.gaps.count > edgeCount else {
      hasEdgeGap = Sides(false)
      return
    }
    marks = timeline.gaps
    self.states = states
  }

  /// Of gaps with no visible row between them, apps see only the first.
  func gaps(index: (_ label: Int64) -> Int) -> [PagedListGap] {
    if let fixed { return fixed }
    var gaps: [PagedListGap] = []
    for mark in marks.dropFirst(hasEdgeGap.backward ? 1 : 0).dropLast(hasEdgeGap.forward ? 1 : 0) {
      var gap = PagedListGap(id: mark.id, index: index(mark.label))
      guard gap.index != gaps.last?.index else { continue }
      gap.state = states[mark.id] ?? gap.state
      gaps.append(gap)
    }
    return gaps
  }
}
