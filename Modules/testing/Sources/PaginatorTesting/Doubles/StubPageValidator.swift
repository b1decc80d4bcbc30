import Foundation
import PaginatorCore

/// A validator whose answers a test sets. `Sendable` is guarded by `lock`.
public final class StubPageValidator<Item: Sendable>: PageValidator, @unchecked Sendable {
  /// The pages that it was asked about.
  public let log = PaginatorCallLog<PaginatorPage<Item>>(of: "validator")
  private let lock = NSLock()
  private var answers: [String?: PageValidity] = [:]

  /// Creates a validator that finds every page valid.
  public init() {}

  /// Sets the answer for the pages of `key`, or with nil for all that have none of their own.
  public func answer(_ validity: PageValidity, for key: String? = nil) {
    lock.withLock { answers[key] = validity }
  }

  /// Records the page, and gives the answer that is set.
  public func validate(_ page: PaginatorPage<Item>, context: PageValidationContext) -> PageValidity {
    log.record(page)
    return lock.withLock { answers[page.key] ?? answers[nil] ?? .valid }
  }
}
