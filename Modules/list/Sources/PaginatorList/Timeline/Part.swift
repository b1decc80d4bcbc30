import PaginatorAsync

/// One stretch of a timeline.
indirect enum Part {
  case piece(Piece)
  /// Rows that the app has put there. They lie over the segments, and are never evidence. When the rows
  /// around them are replaced, they stay beside whatever lies on the side that they cling to.
  case local([RowHandle], clingsTo: PageDirection)
  case gap(Gap)

  var piece: Piece? {
    if case .piece(let piece) = self { piece } else { nil }
  }

  var gap: Gap? {
    if case .gap(let gap) = self { gap } else { nil }
  }

  var rows: [RowHandle] {
    switch self {
    case .piece(let piece): piece.rows
    case .local(let rows, _): rows
    case .gap: []
    }
  }

  /// How many of the feed's indexes it stands for, in a list with placeholders.
  var span: Int {
    switch self {
    case .piece(let piece): piece.rows.count - piece.hidden.count
    case .local(let rows, _): rows.count
    case .gap(let gap): gap.count
    }
  }

  /// The same kind of part, with only some of its rows.
  func sliced(to range: Range<Int>) -> Part {
    switch self {
    case .piece(let piece): .piece(piece.sliced(to: range))
    case .local(let rows, let side): .local(Array(rows[range]), clingsTo: side)
    case .gap: self
    }
  }
}

/// Neighbouring rows of one reply: all of them, until a later reply or a local row cuts it.
struct Piece {
  enum Freshness {
    case fresh
    /// Stale, and to be renewed when the reader is near.
    case due
    /// Stale, and a renewal has not helped.
    case stale
  }

  let reply: Reply
  /// The way in which its key led, if that is known.
  let direction: PageDirection?
  private(set) var rows: [RowHandle]
  /// Where its first row stood in the feed. Nil if the keys are cursors.
  private(set) var offset: Int?
  /// The row before its first, in the same reply.
  private(set) var rowBefore: RowHandle?
  /// Whether it reaches each end of its reply. Only then does the reply's key lead on from it.
  var reachesEnd = Sides(true)
  /// The rows that the app has removed or moved since. They are still evidence.
  var hidden: Set<RowHandle> = []
  var freshness = Freshness.fresh

  init(_ reply: Reply, direction: PageDirection?) {
    self.reply = reply
    self.direction = direction
    rows = reply.rows
    offset = reply.offset
    rowBefore = reply.rowBefore
  }

  var isWhole: Bool { reachesEnd.backward && reachesEnd.forward }

  /// The key that leads on from its outermost row.
  func key(toward side: PageDirection) -> String? { reachesEnd[side] ? reply.key(toward: side) : nil }

  func sliced(to range: Range<Int>) -> Piece {
    var slice = self
    slice.rows = Array(rows[range])
    slice.offset = offset.map { $0 + range.lowerBound }
    slice.hidden = hidden.intersection(slice.rows)
    if range.lowerBound > 0 {
      slice.rowBefore = rows[range.lowerBound - 1]
      slice.reachesEnd.backward = false
    }
    if range.upperBound < rows.count { slice.reachesEnd.forward = false }
    return slice
  }

  /// Without the first `count` rows that a reader going toward `side` meets.
  func droppingFirst(_ count: Int, toward side: PageDirection) -> Piece {
    sliced(to: side == .forward ? count..<rows.count : 0..<rows.count - count)
  }
}

/// A place where rows may be missing. At either end of a timeline, it says that the feed goes on.
struct Gap {
  var id = PagedListGap.ID()
  /// How many placeholders it has.
  var count = 0
  /// The way in which a search has failed to lead into it. Scrolling does not try again.
  var lostWay: PageDirection?
}

/// A place between two rows or parts. It holds until the timeline next changes.
struct Cut: Comparable {
  /// The index of the part that it lies in, or before.
  let part: Int
  /// How many of that part's rows come before it.
  var offset = 0

  static func < (left: Cut, right: Cut) -> Bool { (left.part, left.offset) < (right.part, right.offset) }

  /// The cut on one side of a part.
  static func beside(_ part: Int, on side: PageDirection) -> Cut {
    Cut(part: side == .forward ? part + 1 : part)
  }

  func isBeyond(_ other: Cut, toward side: PageDirection) -> Bool {
    side == .forward ? self > other : self < other
  }
}
