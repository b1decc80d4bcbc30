import PaginatorAsync

/// How a run lies along a segment, going by the landmarks that both have.
///
/// The ties are the longest series of shared landmarks that is in the same order in both.
struct Overlap<Item: Sendable, ID: Hashable & Sendable> {
  /// The run's rows, in the order of travel.
  let entries: [Run<Item, ID>.Entry]
  /// Indices into `entries`, rising.
  private(set) var ties: [Int] = []
  /// Whether the ties are more than chance: they are paired, or the run begins on the segment's last row. Any
  /// other single row may be pinned or re-ranked.
  private(set) var isEvidence = false
  /// The first and last of the ties that are neighbours of another in both.
  private(set) var pairedTies: (first: ID, last: ID)?
  /// The segment's landmarks after the last tie.
  private(set) var passedOver: [ID] = []
  /// Whether the segment has landmarks before the first tie.
  private(set) var hasEarlierLandmarks = false
  /// Whether the run has rows that the segment lacks before the first tie, and after the last.
  private(set) var hasLeadingRows = false
  private(set) var hasTrailingRows = false

  var hasPairedTies: Bool { pairedTies != nil }

  var firstTieID: ID? { ties.first.map { entries[$0].id } }

  var lastTieID: ID? { ties.last.map { entries[$0].id } }

  /// Whether the first tie is the segment's first landmark.
  var beginsSegment: Bool { !ties.isEmpty && !hasEarlierLandmarks }

  /// An overlap with no ties.
  init(entries: [Run<Item, ID>.Entry]) { self.entries = entries }

  /// `origin` is a landmark that the run is known to follow. It becomes the first tie.
  init(
    _ run: [Run<Item, ID>.Entry], along segment: Int?, of timeline: Timeline<Item, ID>,
    toward side: PageDirection, origin: ID? = nil, context: ListContext<Item, ID>
  ) {
    var own = run
    let (pinned, pageSize) = (context.pins, context.pageSize)
    for index in own.indices where pinned.contains(own[index].id) { own[index].row?.standing = .stray }
    entries = origin.map { id in [Run.Entry(id: id, page: 0)] + own.drop { $0.row == nil } } ?? own
    let floor = origin.flatMap(timeline.rows.place)
    // Rows that prove nothing are left out on both sides, so that the rows around them count as neighbours.
    var line: [(index: Int, place: RowPlace?)] = []
    for (index, entry) in entries.enumerated() where entry.row?.standing ?? .landmark == .landmark {
      let place = timeline.place(of: entry.id, in: segment)
      guard place?.standing != .stray, !pinned.contains(entry.id) || origin != nil && index == 0,
        !timeline.removedIDs.contains(entry.id) || place != nil
      else { continue }
      line.append((index, place?.standing == .landmark ? place : nil))
    }
    let shared = line.enumerated().compactMap { position, row -> (position: Int, place: RowPlace)? in
      guard let place = row.place else { return nil }
      let isAllowed = floor.map { row.index == 0 || place.isBeyond($0, toward: side) } ?? true
      return isAllowed ? (position, place) : nil
    }
    var series = longestRise(in: shared) { $1.place.isBeyond($0.place, toward: side) }.map(\.position)[...]

    let id = { [entries] (position: Int) in entries[line[position].index].id }
    func follows(_ first: Int, _ second: Int, within limit: Int) -> Bool {
      timeline.landmarks(beyond: id(first), toward: side, limit: limit).contains(id(second))
    }
    let pairs = zip(series, series.dropFirst()).filter { $1 == $0 + 1 && follows($0, $1, within: 1) }
    if let firstPaired = pairs.first?.0, let lastPaired = pairs.last?.1 {
      // A lone row at either end is in order only by chance if it skips over a page of the segment.
      let reach = pageSize + 1
      while origin == nil, let first = series.first, first < firstPaired,
        !follows(first, series[series.startIndex + 1], within: reach)
      {
        series.removeFirst()
      }
      while let last = series.last, last > lastPaired,
        !follows(series[series.endIndex - 2], last, within: reach)
      {
        series.removeLast()
      }
    }
    guard let first = series.first, let last = series.last else { return }

    ties = series.map { line[$0].index }
    passedOver = timeline.landmarks(beyond: id(last), toward: side, limit: .max)
    hasEarlierLandmarks = !timeline.landmarks(beyond: id(first), toward: side.opposite, limit: 1).isEmpty
    pairedTies = pairs.first.map { (id($0.0), id(pairs[pairs.count - 1].1)) }
    isEvidence = origin != nil || !pairs.isEmpty || (last == 0 && passedOver.isEmpty)
    let isNew = { [entries] (row: (index: Int, place: RowPlace?)) in
      row.place == nil && entries[row.index].row != nil
    }
    hasLeadingRows = line[..<first].contains(where: isNew)
    hasTrailingRows = line[last...].contains(where: isNew)
  }

  /// Whether the run goes on with new rows where the segment goes on with others.
  var isFrayedOutward: Bool { hasTrailingRows && !passedOver.isEmpty }

  /// Likewise, before the first tie.
  var isFrayedInward: Bool { hasLeadingRows && hasEarlierLandmarks }
}
