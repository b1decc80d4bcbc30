import Foundation
import PaginatorAsync

/// What a load of several pages does next.
enum LoadStep<Outcome> {
  case fetch(String, PageCachePolicy)
  case finish(Outcome)
  case fail(PaginatorError)
}

/// Which pages a load accepts.
enum Freshness: Equatable {
  case usual
  case cacheOnly
  /// Only pages requested since then. Repeating a failed load thus reuses the pages that it already got.
  case since(Date)

  /// The policy for a page that must also be no older than `earliest`.
  func policy(noEarlierThan earliest: Date? = nil) -> PageCachePolicy {
    switch self {
    case .usual: return earliest.map(PageCachePolicy.requested) ?? .standard
    case .cacheOnly: return .cacheOnly
    case .since(let date):
      var policy = PageCachePolicy.requested(noEarlierThan: max(date, earliest ?? date))
      policy.servesStaleOnFailure = false
      return policy
    }
  }
}
