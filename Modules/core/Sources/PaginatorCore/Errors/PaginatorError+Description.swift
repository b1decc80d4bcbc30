import Foundation

extension PaginatorError: CustomStringConvertible, LocalizedError {
  /// What went wrong and what to do about it. The key is left out, since keys can hold secrets.
  public var description: String {
    let (problem, advice) = Self.explanations[code] ?? ("The fetch failed (\(code))", nil)
    var text = problem
    if attempts > 1 { text += " after \(attempts) attempts" }
    if let cause = reason ?? underlyingError.map(String.init(describing:)) { text += ": \(cause)" }
    if !text.hasSuffix(".") { text += "." }
    if let retryAfter { return text + " The server asks for a wait of \(retryAfter.timeInterval) s." }
    if isTransient, code != .timedOut { return text + " Trying again later may help." }
    return advice.map { text + " " + $0 } ?? text
  }

  /// The same as `description`.
  public var errorDescription: String? { description }

  private static let explanations: [Code: (problem: String, advice: String?)] = [
    .invalidKey: ("The key is not valid", "Use firstKey, or a key from a recent page."),
    .invalidPageSize: ("The page size is not valid", "Ask for 1 to 10,000 items."),
    .invalidDepth: ("The depth is not valid", "Ask for 0 to 100 pages."),
    .invalidRange: (
      "The range is not valid", "Ask for at most 1,000,000 rows, at indexes from 0 to Int.max / 2."
    ),
    .invalidConfig: ("A setting is not valid", "Correct it where it is set."),
    .invalidAction: ("The action is not valid", nil),
    .invalidPage: ("The source gave an invalid page", nil),
    .keyCycle: ("The pages lead back to a key already followed", "Check the source's nextKey and prevKey."),
    .feedChanged: ("The feed changed while it was being read", "Read it again, or page it by cursors."),
    .sourceFailed: ("The source failed", "Mend the cause, then try again."),
    .timedOut: ("The source did not answer in time", "Try again, or raise attemptTimeout."),
    .notCached: ("The page is not cached", "Fetch it with a policy that allows the source."),
    .storeFailed: ("The store failed", "Check that its storage is there, writable and not full."),
    .cancelled: ("The call was cancelled", nil),
    .purged: (
      "The account has logged out, or the group was purged", "Make a new one, with new lists and paginators."
    ),
  ]
}
