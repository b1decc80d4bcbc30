import Foundation

/// Lets one thread at a time update a given row, so that none of two updates is lost, while the lists and all
/// other rows stay free.
///
/// An update inside another may want a row whose holder is waiting, in turn, for this thread. It then goes ahead,
/// as it would if this thread held that row itself. Such a ring can span lists, so all turns share one condition.
enum RowTurns {
  private struct Key: Hashable {
    let owner: ObjectIdentifier
    let id: AnyHashable
  }

  private static let condition = NSCondition()
  /// Both are guarded by `condition`.
  nonisolated(unsafe) private static var holders: [Key: ObjectIdentifier] = [:]
  nonisolated(unsafe) private static var awaited: [ObjectIdentifier: Key] = [:]

  static func withTurn<Output>(for id: some Hashable, of owner: AnyObject, _ body: () throws -> Output)
    rethrows
    -> Output
  {
    let (key, thread) = (Key(owner: ObjectIdentifier(owner), id: id), ObjectIdentifier(Thread.current))
    let isOutermost = condition.withLock {
      while holders[key] != nil {
        guard !leads(from: key, to: thread) else { return false }
        awaited[thread] = key
        condition.wait()
        awaited[thread] = nil
      }
      holders[key] = thread
      return true
    }
    defer {
      condition.withLock {
        if isOutermost { holders[key] = nil }
        condition.broadcast()
      }
    }
    return try body()
  }

  /// Whether `thread` holds the row, or one that its holder is waiting for, and so on.
  private static func leads(from key: Key, to thread: ObjectIdentifier) -> Bool {
    sequence(first: holders[key]) { $0.flatMap { awaited[$0] }.map { holders[$0] } }.contains(thread)
  }
}
