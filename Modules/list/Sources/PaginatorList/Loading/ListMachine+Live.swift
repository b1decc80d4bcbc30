import Foundation
import PaginatorAsync

/// How a list that knows where its newest rows are keeps up with them. It checks when it opens and when the
/// app resumes. What is new shows if the reader is at that end, and is staged until they get there if not.
extension ListMachine {
  /// Whether `start` is to check. Coming back from a detail screen should cost no request.
  var isCheckDue: Bool {
    guard newestEdge != nil else { return false }
    return checkedAt.map { abs(now.timeIntervalSince($0)) > source.secondsToLive } ?? true
  }

  /// Repeats what failed, and brings a list that is on screen up to date. Any other waits for its next `start`.
  func resume(caller: Int) {
    checkedAt = nil
    guard list.isOnScreen else { return repeatFailures(for: caller) }
    markExpiredRows()
    repeatFailures(for: caller)
    if let opening = loads[.opening] {
      opening.callers.append(caller)
    } else if list.hasLoaded {
      bringUpToDate(for: [caller])
    }
  }

  /// The first page has just come from the source, which is as good as a check.
  func noteOpenedAtNewestRows() {
    guard let side = newestEdge else { return }
    checkedAt = now
    // The newest rows are then saved with any place, so that a later check can tell what is new.
    if source.isFirstPage(at: side), !source.readsTowardNewest(at: side) { source.nameFirstPageSide(side) }
  }

  /// Checks for new rows if that is due, and renews the old ones in view.
  func bringUpToDate(for callers: [Int]) {
    if !checkForNewRows(for: callers) { renewRowsInView(for: callers) }
  }

  /// Returns whether it has begun a load that also renews the rows in view.
  func checkForNewRows(for callers: [Int]) -> Bool {
    // Far from newest rows that it has never seen, a list could not say which are new.
    guard isCheckDue, let side = newestEdge, list.newestRows != nil else { return false }
    guard !config.showsPlaceholders else {
      checkedAt = now
      renewEverything(for: callers)
      return true
    }
    guard !source.readsTowardNewest(at: side) else {
      checkedAt = now
      if timeline.isAtEnd(side) { catchUp(at: side, for: callers) }
      return false
    }
    let order = loads[.latest(side)]?.order ?? Load.Order(isStaged: true, isCheck: true)
    loads.request(.latest(side), order, for: callers, restarts: true)
    return true
  }

  /// Whether a row that is pushed at an end waits among the staged ones. One at an end that came from a cache
  /// does not, since it has the list catch up there.
  func stagesPush(at side: PageDirection) -> Bool {
    guard side == newestEdge, list.hasLoaded, list.isReaderAway(from: side) else { return false }
    let isGuess = timeline.edgePiece(side).map { source.isGuess(end: side, of: $0.reply) } ?? false
    return !isGuess || !timeline.holdsEnd(side) || checkedAt != nil
  }

  /// A reader who has scrolled to the newest row goes on to the staged ones, with no word from the app.
  func revealStaged(ifReaderReached index: Int) {
    guard let side = newestEdge, list.staged?.side == side, timeline.holdsEnd(side) else { return }
    let paged = list.rows.pagedIndices
    let isOutermost = side == .forward ? index >= paged.upperBound - 1 : index <= paged.lowerBound
    if isOutermost { list.revealStaged() }
  }
}

extension ShownList {
  /// False once the app has said that every row has left, as under a detail screen or in another tab.
  var isOnScreen: Bool { config.showsPlaceholders || count == 0 || !reader.hasLeft }

  /// Whether rows from replies lie between the reader and one end. Pushed rows do not count, since a screen
  /// that follows them may not have drawn the last yet.
  func isReaderAway(from side: PageDirection) -> Bool {
    let view = reader.view(of: rows)
    guard !view.isEmpty, !config.showsPlaceholders else { return false }
    guard timeline.holdsEnd(side) else { return true }
    let inward = timeline.rows(from: timeline.end(side), toward: side.opposite)
    guard let newest = inward.lazy.compactMap({ self.index(of: $0.row) }).first(where: { _ in true }) else {
      return false
    }
    // Until a row has appeared, only the top of the screen is known.
    let bottom = reader.hasScreen ? view.upperBound : view.lowerBound + ScreenHeight.usual
    return side == .forward ? newest >= bottom : newest < view.lowerBound
  }
}
