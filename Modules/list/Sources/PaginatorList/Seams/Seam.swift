import Foundation
import PaginatorAsync

/// How a run meets the edge of a timeline, as ``SeamRule`` has judged it.
struct Seam<Item: Sendable, ID: Hashable & Sendable> {
  enum Verdict: Comparable {
    /// Nothing shows where the run lies.
    case unknown
    /// They share rows, but then each goes on with rows that the other lacks.
    case frayed
    /// No row can lie between them.
    case closed
  }

  let run: Run<Item, ID>
  let direction: PageDirection
  var verdict: Verdict
  /// For a frayed seam: the way in which one more page of the run would tell.
  var doubt: PageDirection?
  /// Nil if the run is wholly new, and simply follows the edge.
  var overlap: Overlap<Item, ID>?
  /// Whether the rows before the first tie are needed to close the seam. If not, their place is unknown.
  var keepsLeadingRows = true
  /// Whether splicing the run as it is leaves a gap before the rows that it adds at the edge.
  var leavesGap = false
  /// Whether the run reaches the feed's end in `direction`.
  var endsFeed = false
  var isCatchUp = false
  /// The run is from a cache, and too old to say anything of the segment's rows.
  var predatesEdge = false
  /// The run's pages that were requested before then are superseded.
  var supersededAt: Date?
  /// The run is the feed's newest rows, so it comes whole and in its own order.
  var isNewest = false
  /// False if the run only adds rows among those of the segment.
  var addsPages = true
  /// Whether nothing is known of the order of the run and the edge.
  private(set) var isDetached = false

  init(_ run: Run<Item, ID>, toward direction: PageDirection, verdict: Verdict) {
    self.run = run
    self.direction = direction
    self.verdict = verdict
  }

  /// Whether the run is known to lie beyond the edge.
  var isInOrder: Bool { isNewest || verdict == .closed && !isDetached }

  /// Makes the whole run a segment of its own.
  mutating func detach() {
    overlap = Overlap(entries: run.entries(toward: direction))
    (leavesGap, isDetached) = (true, true)
  }
}

/// What the reason for a load adds to the evidence, or asks of it.
enum SeamOccasion<Item: Sendable, ID: Hashable & Sendable> {
  case usual
  /// The run is the very page that was dropped from this edge, so its age does not count against it.
  case returning
  /// The run is a page that was first read as `earlier`, before the timeline's pages were.
  case rereading(earlier: PageOutline<Item, ID>)
  /// Rows added since the edge was read count as missing too.
  case catchUp
}
