import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The store of some shared items. A purge erases it through the queue that has its writes, even if the items are
/// gone by then. `Sendable` is guarded by `lock`.
final class SharedStore<Record: Sendable>: @unchecked Sendable {
  let base: any PaginatorStore<Record>
  private let lock = NSLock()
  private var records: RecordStore<Record>?

  init(_ base: any PaginatorStore<Record>) { self.base = base }

  /// The first call decides the clock.
  func records(on clock: any PaginatorClock) -> RecordStore<Record> {
    lock.withLock {
      let opened = records ?? RecordStore(base, clock: clock)
      records = opened
      return opened
    }
  }
}
