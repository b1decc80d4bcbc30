import PaginatorAsync

/// Who wants a load, and how much.
struct Demand {
  /// The fetch or timer that is out.
  struct Flight {
    let ticket: Int
    /// Nil for a timer.
    var request: PaginatorFetchRequest?
    var sentAt = Duration.zero
  }

  var callers: [Int] = []
  /// The list itself wants it, so it outlives its callers.
  var isAutomatic = false
  /// Someone is waiting for it, or can see its spinner, so it is no prefetch.
  var isUrgent = true
  /// The app asked for a page, which may thus push the reader's rows out of `maxPages`.
  var isExplicit = false
  /// An edge that has ended is to be asked again.
  var isCatchUp = false
  /// The latest rows are to be counted, and not shown yet.
  var isStaged = false
  /// The way in which the app wants an inner gap filled.
  var direction: PageDirection?
  /// How many pages in a row have brought no visible row.
  var emptyPages = 0
  /// The failure of the reload that this one repeats unasked. It stays in the snapshot meanwhile.
  var lastError: PaginatorError?
  /// For a page of slots: the event in which it was first wanted.
  var firstTick = 0
  var flight: Flight?

  var isWanted: Bool { isAutomatic || !callers.isEmpty }
}
