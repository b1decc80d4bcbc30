import PaginatorAsync

/// Loading ahead of the reader.
extension ListMachine {
  mutating func itemAppeared(_ id: ID) {
    guard let index = screen.index(of: id, in: window) else { return }
    let last = reader.flatMap { $0.hasAppeared ? screen.index(of: $0.id, in: window) : nil }
    pace.noteMove(by: index - (last ?? index), at: context.uptime, wasWaiting: readerIsWaiting)
    if reader?.id != id { wakeEdges() }
    // A pending row stands outside the pages, so the row next to it holds the reader's place.
    let placeHolder = window.pageOfRow[id] != nil ? id : window.outermostID(index == 0 ? .backward : .forward)
    let lastPage = readerPage
    reader = placeHolder.map { ($0, true) }
    if let page = readerPage, page != lastPage, let key = window.pages[page]?.outline.key {
      effects.append(.noteUse(PageID(key: key, pageSize: context.pageSize)))
    }
    readerIsWaiting = rows(beyond: index, pace.direction) == 0

    // At the very edge no further row can appear to show that the reader has turned round.
    let behind = pace.direction.opposite
    if rows(beyond: index, behind) == 0, context.config.prefetch != .off, canLoad(behind) {
      want(behind, caller: nil, isUrgent: false)
    }
  }

  mutating func wakeEdges() {
    for direction in PageDirection.both { edges[direction].isResting = false }
  }

  /// Starts the load that the reader's place, or an empty screen, calls for.
  mutating func prefetch() {
    guard hasLoaded, reload == nil, let (direction, isUrgent) = wantedLoad else { return }
    guard canLoad(direction) || (isUrgent && edges[direction].activity != nil) else { return }
    let wasRunning = edges[direction].activity != nil
    let wasAutomatic = edges[direction].activity?.isAutomatic ?? true
    want(direction, caller: nil, isUrgent: isUrgent)
    edges[direction].activity?.isAutomatic = wasAutomatic
    if !wasRunning { beginWork(direction) }
  }

  private var wantedLoad: (direction: PageDirection, isUrgent: Bool)? {
    if screen.count == 0 {
      return PageDirection.both.first { window.key(toward: $0) != nil }.map { ($0, true) }
    }
    guard let reader, reader.hasAppeared, let page = readerPage,
      let distance = pace.distance(context.config.prefetch, pageSize: context.pageSize)
    else { return nil }
    let direction = pace.direction
    let remaining = rows(beyond: screen.nearestIndex(to: reader.id, in: window), direction)
    guard remaining > 0 else { return (direction, true) }
    // Room for the reader's page, the new one, and if possible the one behind, which may still be in view.
    let room = context.config.maxPages.map { max($0 - 3, 0) } ?? .max
    return Double(remaining) <= distance && screen.pages(beyond: page, direction) <= room
      ? (direction, false) : nil
  }

  private func canLoad(_ direction: PageDirection) -> Bool {
    hasLoaded && reload == nil && edges[direction].isIdle && window.key(toward: direction) != nil
  }

  private func rows(beyond index: Int, _ direction: PageDirection) -> Int {
    direction == .forward ? screen.count - 1 - index : index
  }
}
