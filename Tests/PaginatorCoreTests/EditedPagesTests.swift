import PaginatorTesting
import TestSupport
import Testing

/// A page that version 1 has grown by inserts, and stored in pieces.
struct EditedPagesTests {
  let rig: Rig<Int>

  init() {
    let first = Rig(hasStore: true)
    first.fetch("a")
    let head = PageID(key: "a", pageSize: 10)
    first.store.pages[head] = first.store.pages[head]?.with {
      $0.metadata = [
        "paginator.edited": "true", "paginator.rows": "l0ELd", "paginator.before": "p:1",
        "paginator.after": "q:2,r:1",
      ]
    }
    for (name, rows) in ["p": [0], "q": [2, 3], "r": [4]] {
      first.store.pages[Self.piece(name)] = PaginatorPage(content: rows, key: "")
    }
    rig = first.relaunched()
  }

  static func piece(_ name: String) -> PageID { PageID(key: "paginator.piece:\(name):a", pageSize: 10) }

  @Test func itOpensWholeAndIsNotOfferedForRevalidation() {
    let page = rig.fetch("a").page
    #expect(page?.content == [0, 1, 2, 3, 4])
    #expect(page?.metadata == ["paginator.edited": "true"])
    rig.fetch("a", policy: .reload)
    #expect(rig.source.requests.last?.stalePage == nil)
  }

  @Test(arguments: [nil, [2]]) func withAPieceMissingOrShortItIsAMiss(rows: [Int]?) {
    rig.store.pages[Self.piece("q")] = rows.map { PaginatorPage(content: $0, key: "") }
    #expect(rig.fetch("a", policy: .cacheOnly).error?.code == .notCached)
  }

  @Test func newerReplyTakesThePlaceOfItsPieces() {
    rig.fetch("a", policy: .reload)
    #expect(rig.store.keys == ["a"])
  }

  @Test func clearingItsKeyDeletesItsPieces() {
    rig.paginator.clear(key: "a")
    rig.clock.settle()
    #expect(rig.store.keys == [])
  }

  @Test func invalidationKeepsItWhole() {
    rig.paginator.invalidate()
    rig.clock.settle()
    let page = rig.relaunched().fetch("a", policy: .cacheOnly).page
    #expect(page?.content == [0, 1, 2, 3, 4] && page?.isStale == true)
  }
}
