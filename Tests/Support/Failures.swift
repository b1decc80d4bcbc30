import Foundation
import PaginatorCore

package let offline = URLError(.notConnectedToInternet)

package struct Broken: Error, Equatable {
  package init() {}
}

package struct Busy: PaginatorTransientError {
  package var retryAfter: Duration?

  package init(retryAfter: Duration? = nil) { self.retryAfter = retryAfter }
}

extension Result where Failure == PaginatorError {
  package var error: PaginatorError? {
    if case .failure(let error) = self { error } else { nil }
  }
}
