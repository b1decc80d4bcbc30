import Foundation

/// Lets one thread at a time update a given row, so that none of two updates is lost, while the list and all
/// other rows stay free. `Sendable` is guarded by `condition`.
final class RowTurns<ID: Hashable & Sendable>: @unchecked Sendable {
  private let condition = NSCondition()
  private var holders: [ID: ObjectIdentifier] = [:]

  func withTurn<Output>(for id: ID, _ body: () throws -> Output) rethrows -> Output {
    let thread = ObjectIdentifier(Thread.current)
    let isOutermost = condition.withLock {
      while let holder = holders[id], holder != thread { condition.wait() }
      return holders.updateValue(thread, forKey: id) == nil
    }
    defer {
      condition.withLock {
        if isOutermost { holders[id] = nil }
        condition.broadcast()
      }
    }
    return try body()
  }
}
