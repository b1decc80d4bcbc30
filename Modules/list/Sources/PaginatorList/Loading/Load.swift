import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Why stale rows are renewed, which says how many are.
enum RenewalCause {
  /// The reader nears them. It shows no spinner.
  case approach
  /// The reader is back, so those in view are.
  case comeback
  /// The app or an invalidation has asked, so those within a page of the screen are.
  case command
}

/// One thing that is being loaded, and who wants it.
final class Load {
  enum Goal: Hashable {
    /// A new timeline, for a start, refresh, jump or switch. Other loads wait for it.
    case opening
    /// The stale rows near the reader.
    case renewal
    /// The first page, as the newest rows at one edge.
    case latest(PageDirection)
    case edge(PageDirection)
    case gap(PagedListGap.ID)
    /// The placeholders of the page that begins at an index.
    case page(Int)
  }

  /// What is asked for. A retry asks for the same again.
  struct Order {
    @Boxed var destination: Destination?
    /// An edge that has ended is to be asked again.
    var isCatchUp = false
    /// The latest rows are to be counted, and not shown yet.
    var isStaged = false
    /// Nobody has asked for them, so they are staged only if the reader is away from their end.
    var isCheck = false
    /// No destination was named, so a saved place takes the first page's.
    var mayUseSavedPlace = false
    /// The way in which the app wants an inner gap filled.
    var direction: PageDirection?
    var cause = RenewalCause.approach
  }

  let goal: Goal
  var order: Order
  /// The commands that have asked for it. One that is cancelled stays here, since its load goes on.
  var callers: [Int] = []
  /// Someone is waiting for it, or can see its spinner, so it is no prefetch.
  var isUrgent = true
  /// The app asked for a page, which may thus push the reader's rows out of `maxPages`.
  var mayDropReader = false
  /// How the load that it repeats has failed.
  var earlierError: PaginatorError?

  var inquiry = Inquiry()
  /// Whether its step is to run, since it is new or a reply has come.
  var isDue = true
  /// The ticket of the debounce, or of the saved place, that it waits for.
  var timer: Int?
  /// When its first step ran.
  var start: (event: Int, date: Date)?
  /// Cached pages from before this date will not do.
  var freshSince: Date?
  var stepCount = 0
  /// The steps that count toward its limit: for an edge or gap those that brought no row, for a catch-up
  /// those that did more than pass held rows, and for a renewal those that left its first piece stale.
  var countedSteps = 0
  /// A gap that it has left and is to close, and the way in which it was going.
  var ownGap: (id: PagedListGap.ID, side: PageDirection)?
  var rejectedKeys: [String?] = []
  /// When its last download into a backfilled table ended.
  var tableChangedInEvent: Int?

  init(_ goal: Goal, order: Order = Order()) {
    self.goal = goal
    self.order = order
  }
}
