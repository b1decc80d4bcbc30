import Foundation
import PaginatorAsync

/// Knows how old a table's rows are, and so which to believe when a reply disagrees with them.
struct TableCurrency {
  enum Verdict { case add, askAgain, replaceTable }

  /// The last known change to the feed's indexes. Pages cached before it are not worth asking for.
  private var changedAt: Date?
  private var newestRequest = Date.distantPast
  /// How many replies in a row were too old.
  private var oldReplies = 0
  /// One of them was a cached page that stood in for a failure.
  private var hidesFailure = false
  /// How many drafts have been shown since the reader or the app last did something.
  private var drafts = 0

  /// Whether the feed changes faster than it is read. Only placeholders in view are loaded then.
  var isRestless: Bool { drafts >= 3 }

  func policy<Item, ID>(servesStale: Bool, context: ListContext<Item, ID>) -> PageCachePolicy {
    var policy = changedAt.map { PageCachePolicy.requested(noEarlierThan: min($0, context.now)) } ?? .standard
    policy.servesStaleOnFailure = servesStale && !hidesFailure
    return policy
  }

  /// A page that `isShifted` has had rows put in or taken out, so its rows are not quite at their indexes.
  mutating func judge<Item, ID>(
    _ page: PaginatorPage<Item>, agrees: Bool, isShifted: Bool, context: ListContext<Item, ID>
  ) throws(PaginatorError) -> Verdict {
    if agrees, !isShifted || page.isStale {
      (oldReplies, hidesFailure) = (0, false)
      noteReply(requestedAt: page.requestedAt)
      return .add
    }
    let isOld = !context.isNewer(page.requestedAt, than: max(newestRequest, changedAt ?? .distantPast))
    // Edits that come faster than replies would make every reply too old.
    if page.isStale || (isOld || isShifted) && (page.origin != .source || oldReplies < 3) {
      (oldReplies, hidesFailure) = (oldReplies + 1, hidesFailure || page.isStale)
      noteChange(at: isShifted || context.isInFuture(page.requestedAt) ? context.now : newestRequest)
      return .askAgain
    }
    guard drafts < 6 else {
      var error = PaginatorError(
        .invalidPage, reason: "its rows keep turning up at other indexes, as when the source's order has ties"
      )
      error.key = page.key
      throw error
    }
    oldReplies = 0
    noteChange(at: page.requestedAt)
    return .replaceTable
  }

  mutating func noteChange(at date: Date) { changedAt = max(changedAt ?? date, date) }

  mutating func noteReply(requestedAt date: Date) { newestRequest = max(newestRequest, date) }

  mutating func noteDraftShown() { drafts += 1 }

  mutating func noteActivity() { (drafts, hidesFailure) = (0, false) }
}
