import PaginatorAsync

/// What the state machine asks its shell to do.
enum ListEffect {
  case fetch(ticket: Int, PaginatorFetchRequest)
  /// Someone now waits for a fetch that was a prefetch.
  case raise(ticket: Int, PaginatorFetchRequest)
  case noteUse(PageID)
  case wait(ticket: Int, Duration)
  case cancel(ticket: Int)
  /// A command's outcome is in the snapshot.
  case resume(caller: Int)
}

/// A running load, and who wants it.
struct Activity {
  var callers: [Int] = []
  /// The list itself wants it, so it outlives its callers.
  var isAutomatic = false
  /// Someone is waiting for it, so it is no prefetch.
  var isUrgent = true
  var firstTick: Int
  /// The fetch or timer that is out. A reply under any other ticket is ignored.
  var ticket: Int?
  var request: PaginatorFetchRequest?
  var requestedAt = Duration.zero
}

/// The loading state of one edge.
struct Edge<Item: Sendable, ID: Hashable & Sendable> {
  enum Work {
    case load(EdgeLoad<Item, ID>)
    case catchUp(CatchUp<Item, ID>)
  }

  var activity: Activity?
  /// Nil while the activity waits for a refresh.
  var work: Work?
  /// Whether the activity, or else the last one, asks an ended edge again.
  var isCatchUp = false
  var emptyPages = 0
  var error: PaginatorError?
  /// It gave up without an error, and starts again only when the reader or the app does something.
  var isResting = false

  var isIdle: Bool { activity == nil && error == nil && !isResting }
}
