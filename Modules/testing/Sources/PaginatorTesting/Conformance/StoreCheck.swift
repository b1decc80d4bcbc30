import Foundation
import PaginatorCore

/// The checks of a store.
struct StoreCheck<Item: Sendable & Equatable> {
  let store: any PaginatorStore<Item>
  let items: [Item]
  let examiner: Examiner

  /// Pairs that a careless store confuses: by size, by case, or by what it makes of a path or a query.
  private static var ids: [PageID] {
    ["", "a", "A", "a/../b'\"%é", String(repeating: "k", count: 8192)].map { PageID(key: $0, pageSize: 10) }
      + [PageID(key: "a", pageSize: 20)]
  }

  func run() async {
    guard await examiner.call("removeAll", store.removeAll) != nil else { return }
    await expect(nil, under: Self.ids[0], otherwise: "A page that was never written is found.")
    await checkValues()
    await checkIdentities()
    await checkDeletes()
  }

  private func checkValues() async {
    var full = PageValues(content: items, key: "key")
    (full.prevKey, full.nextKey, full.totalCount, full.isStale) = ("", "next", 42, true)
    (full.metadata, full.precedingItem) = (["etag": "\"é\"", "empty": ""], items.last)
    full.requestedAt = Date(timeIntervalSinceReferenceDate: (7e8).nextUp)
    full.expirationTime = Date(timeIntervalSinceReferenceDate: (9e8).nextDown)
    var bare = PageValues<Item>(content: [], key: "")
    bare.requestedAt = full.requestedAt + 1

    for written in [full, bare] {
      await write(written, for: Self.ids[0])
      guard let read = await read(Self.ids[0]) else {
        return examiner.report("A page that was written is not found.")
      }
      let fields = [
        ("content", read.content == written.content), ("key", read.key == written.key),
        ("prevKey", read.prevKey == written.prevKey),
        ("nextKey", read.nextKey == written.nextKey), ("totalCount", read.totalCount == written.totalCount),
        ("metadata", read.metadata == written.metadata),
        ("precedingItem", read.precedingItem == written.precedingItem),
        ("isStale", read.isStale == written.isStale),
        ("requestedAt, to the last bit", read.requestedAt == written.requestedAt),
        ("expirationTime, to the last bit", read.expirationTime == written.expirationTime),
      ]
      for (name, isKept) in fields where !isKept {
        examiner.report("The store does not give back the last written \(name).")
      }
    }
  }

  private func checkIdentities() async {
    for (number, id) in Self.ids.enumerated() { await write(numbered(number), for: id) }
    for (number, id) in Self.ids.enumerated() {
      await expect(
        numbered(number).nextKey, under: id,
        otherwise:
          "The page \(id.key.prefix(20).debugDescription) of size \(id.pageSize) is lost, or confused with another."
      )
    }
    guard let entries = await examiner.call("entries", store.entries) else { return }
    if entries.count != Self.ids.count || Set(entries.map(\.id)) != Set(Self.ids) {
      examiner.report("entries does not list each of the \(Self.ids.count) pages written exactly once.")
    }
    if entries.contains(where: {
      $0.byteCount <= 0 || abs($0.requestedAt.timeIntervalSince(numbered(0).requestedAt)) > 1
    }) {
      examiner.report("entries gives a page no byteCount, or another requestedAt than it was written with.")
    }
    if entries.contains(where: { $0.metadata.map { $0 != numbered(0).metadata } == true }) {
      examiner.report("entries lists other metadata than a page was written with. It may list nil instead.")
    }
    guard let marking = store as? any StaleMarkingPaginatorStore,
      await examiner.call("markAllStale", marking.markAllStale) != nil
    else { return }
    await write(numbered(1), for: Self.ids[1])
    let (old, rewritten) = (await read(Self.ids[0]), await read(Self.ids[1]))
    if old?.isStale != true || rewritten?.isStale != false {
      examiner.report("markAllStale must mark the pages stored before it, and no others.")
    }
  }

  private func checkDeletes() async {
    // The second time, the page is absent.
    for _ in 0..<2 { _ = await examiner.call("remove") { store.remove(Self.ids[1], completion: $0) } }
    await expect(nil, under: Self.ids[1], otherwise: "A page is still found after remove.")
    await expect(
      numbered(5).nextKey, under: Self.ids[5],
      otherwise: "remove also deletes the key's page of another size.")
    _ = await examiner.call("removeAll", store.removeAll)
    await expect(nil, under: Self.ids[0], otherwise: "A page is still found after removeAll.")
    if await examiner.call("entries", store.entries)?.isEmpty == false {
      examiner.report("entries lists pages after removeAll.")
    }
  }

  private func numbered(_ number: Int) -> PageValues<Item> {
    var values = PageValues(content: items, key: Self.ids[number].key)
    (values.nextKey, values.requestedAt) = ("\(number)", Date(timeIntervalSinceReferenceDate: 7.1e8))
    values.metadata = ["etag": "1"]
    return values
  }

  /// With nil, no page is expected.
  private func expect(_ nextKey: String?, under id: PageID, otherwise problem: String) async {
    let page = await read(id)
    if (page == nil) != (nextKey == nil) || page?.nextKey != nextKey { examiner.report(problem) }
  }

  private func write(_ values: PageValues<Item>, for id: PageID) async {
    _ = await examiner.call("write") { store.write(PaginatorPage(values), for: id, completion: $0) }
  }

  private func read(_ id: PageID) async -> PageValues<Item>? {
    await examiner.call("read") { store.read(id, completion: $0) }??.values
  }
}
