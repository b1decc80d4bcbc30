import Foundation

/// The calls that a double has received. It can report those that a test did not expect.
/// `Sendable` is guarded by `lock`.
public final class PaginatorCallLog<Call: Sendable>: @unchecked Sendable {
  private let lock = NSLock()
  private let owner: String
  private var recorded: [Call] = []
  private var rule: (isExpected: @Sendable (Call) -> Bool, report: @Sendable (String) -> Void)?

  init(of owner: String) { self.owner = owner }

  /// Every call so far, oldest first.
  public var calls: [Call] { lock.withLock { recorded } }

  /// From now on, gives `report` a message for each call that is not expected. The call still goes ahead.
  ///
  /// `report` runs on the library's threads. Have it call `XCTFail` or `Issue.record`.
  public func expect(
    only isExpected: @escaping @Sendable (Call) -> Bool,
    otherwise report: @escaping @Sendable (String) -> Void
  ) {
    lock.withLock { rule = (isExpected, report) }
  }

  /// From now on, gives `report` a message for every call.
  public func expectNone(otherwise report: @escaping @Sendable (String) -> Void) {
    expect(only: { _ in false }, otherwise: report)
  }

  func record(_ call: Call) {
    let rule = lock.withLock {
      recorded.append(call)
      return self.rule
    }
    if let rule, !rule.isExpected(call) { rule.report("Unexpected use of the \(owner): \(call)") }
  }
}
