import Foundation
import PaginatorCore

/// A feed in memory that a test can change between loads, with a source in each key style.
/// The sources answer inline. `Sendable` is guarded by `lock`.
public final class FakePageServer<Item: Sendable>: @unchecked Sendable {
  /// A deleted row keeps its slot, so that a cursor on it still leads on, as a keyset's does.
  private struct Slot {
    let cursor: Int
    var item: Item?
  }

  private let lock = NSLock()
  private var slots: [Slot]
  private let maxPageSize: Int

  /// Creates a server. It silently caps each reply at `maxPageSize` rows, as real ones do.
  public init(_ items: some Sequence<Item>, maxPageSize: Int = .max) {
    slots = items.enumerated().map { Slot(cursor: $0, item: $1) }
    self.maxPageSize = max(maxPageSize, 1)
  }

  /// The rows, in order.
  public var items: [Item] { lock.withLock { slots.compactMap(\.item) } }

  /// Inserts a row before the one at `index`, or at the end if there is none.
  public func insert(_ item: Item, at index: Int) {
    lock.withLock {
      let slot = index <= 0 ? 0 : liveSlots.dropFirst(index).first ?? slots.count
      slots.insert(Slot(cursor: slots.count, item: item), at: slot)
    }
  }

  /// Adds a row at the end.
  public func append(_ item: Item) { insert(item, at: .max) }

  /// Deletes the rows that match.
  public func removeAll(where matches: (Item) -> Bool) {
    change { $0 = $0.flatMap { matches($0) ? nil : $0 } }
  }

  /// Changes every row in place.
  public func updateAll(_ update: (inout Item) -> Void) {
    change { slot in
      guard var item = slot else { return }
      update(&item)
      slot = item
    }
  }

  /// A source that pages by offset.
  public func offsetSource(checksOverlap: Bool? = nil, reportsTotal: Bool = true) -> OffsetDataSource<Item> {
    OffsetDataSource(checksOverlap: checksOverlap) { offset, limit, _, completion in
      completion(.success(self.slice(offset: offset, limit: limit, reportsTotal: reportsTotal)))
      return .finished
    }
  }

  /// A source that pages by number, from 1.
  public func pageNumberSource(reportsTotal: Bool = true) -> PageNumberDataSource<Item> {
    PageNumberDataSource { page, size, _, completion in
      let (offset, overflows) = (page - 1).multipliedReportingOverflow(by: min(size, self.maxPageSize))
      completion(
        .success(self.slice(offset: overflows ? .max : offset, limit: size, reportsTotal: reportsTotal)))
      return .finished
    }
  }

  /// A source that pages by keyset.
  ///
  /// - Parameters:
  ///   - directions: The ways in which it gives cursors. With `backward` alone, its first page is the feed's
  ///     last, as in a chat.
  ///   - hasStableKeys: Whether it declares its keys stable, which they are.
  public func cursorSource(directions: PageDirections = .all, hasStableKeys: Bool = false)
    -> CursorDataSource<Item>
  {
    CursorDataSource(hasStableKeys: hasStableKeys, isDirectional: true) {
      cursor, direction, limit, _, completion in
      let direction = cursor == nil && directions == .backward ? .backward : direction
      let reply = Result<CursorSlice<Item>, any Error> {
        var slice = try self.slice(from: cursor, toward: direction, limit: limit)
        if !directions.contains(.forward) { slice.next = nil }
        if !directions.contains(.backward) { slice.previous = nil }
        return slice
      }
      completion(reply)
      return .finished
    }
  }

  /// The key at which a cursor source's page begins with the row at `index`.
  public func cursorKey(at index: Int) -> String {
    lock.withLock { liveSlots.prefix(max(index, 0)).last.map { "\(slots[$0].cursor)" } ?? "" }
  }

  private var liveSlots: [Int] { slots.indices.filter { slots[$0].item != nil } }

  /// Runs the test's closure outside the lock, so that it may read the server.
  private func change(_ body: (inout Item?) -> Void) {
    var changed = lock.withLock { slots }
    for index in changed.indices { body(&changed[index].item) }
    lock.withLock { slots = changed }
  }

  private func slice(offset: Int, limit: Int, reportsTotal: Bool) -> PageSlice<Item> {
    let items = items
    return PageSlice(
      Array(items.dropFirst(offset).prefix(min(limit, maxPageSize))),
      totalCount: reportsTotal ? items.count : nil)
  }

  private func slice(from cursor: String?, toward direction: PageDirection, limit: Int) throws -> CursorSlice<
    Item
  > {
    try lock.withLock {
      // "start" and "end" lead out of a page that has no row to name.
      var bound = direction == .forward ? -1 : slots.count
      if let cursor, cursor != "start", cursor != "end" {
        guard let slot = slots.firstIndex(where: { "\($0.cursor)" == cursor }) else {
          throw PaginatorError(.invalidKey)
        }
        bound = slot
      }
      let (live, limit) = (liveSlots, min(max(limit, 0), maxPageSize))
      let page =
        direction == .forward
        ? live.filter { $0 > bound }.prefix(limit) : live.filter { $0 < bound }.suffix(limit)
      let low = page.first ?? (direction == .forward ? bound + 1 : bound)
      let high = page.last ?? low - 1
      let name = { (slot: Int) in
        self.slots.indices.contains(slot) ? "\(self.slots[slot].cursor)" : slot < 0 ? "start" : "end"
      }
      return CursorSlice(
        page.compactMap { slots[$0].item }, previous: live.contains { $0 < low } ? name(low) : nil,
        next: live.contains { $0 > high } ? name(high) : nil)
    }
  }
}
