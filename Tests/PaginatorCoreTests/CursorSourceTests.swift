import PaginatorTesting
import TestSupport
import Testing

struct CursorSourceTests {
  func rig(
    isDirectional: Bool = false, _ slice: @escaping @Sendable (String?, PageDirection) -> CursorSlice<String>
  ) -> Rig<String> {
    Rig(
      CursorDataSource(isDirectional: isDirectional) { cursor, direction, _, _, completion in
        completion(.success(slice(cursor, direction)))
        return .finished
      })
  }

  @Test func firstPageHasNoCursorAndAnEmptyCursorEnds() {
    let rig = rig { cursor, _ in CursorSlice([cursor ?? "nil"], previous: "", next: cursor == nil ? "k1" : "")
    }
    let pages = rig.walk()
    #expect(pages.flatMap(\.content) == ["nil", "k1"])
    #expect(pages.map(\.prevKey) == [nil, nil])
  }

  @Test func hasMoreEndsOnlyTheDirectionAskedFor() {
    let rig = rig(isDirectional: true) { _, _ in CursorSlice(["a"], previous: "p", next: "n", hasMore: false)
    }
    let first = rig.fetch("x").page
    #expect(first?.nextKey == nil)
    let before = rig.fetch(first?.prevKey ?? "").page
    #expect(before?.prevKey == nil)
    #expect(before?.nextKey == "n")
  }

  @Test(arguments: ["c", "before:c", "after:c", "\u{301}+=/%"]) func directionalCursorsArriveIntact(
    cursor: String
  ) {
    let rig = rig(isDirectional: true) { CursorSlice(["\($1) \($0 ?? "")"], previous: cursor, next: cursor) }
    let first = rig.fetch("").page
    #expect(rig.fetch(first?.nextKey ?? "").content == ["forward \(cursor)"])
    #expect(rig.fetch(first?.prevKey ?? "").content == ["backward \(cursor)"])
  }

  @Test func echoedCursorEndsOnlyAnEmptyPage() {
    #expect(rig { cursor, _ in CursorSlice([], next: cursor) }.fetch("k").page.map(\.nextKey) == .some(nil))
    #expect(rig { _, _ in CursorSlice([], next: "other") }.fetch("k").page?.nextKey == "other")
  }
}
