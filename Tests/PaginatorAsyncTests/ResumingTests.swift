import PaginatorAsync
import PaginatorTesting
import TestSupport
import Testing

@Suite struct ResumingTests {
  /// Gives its batches in turn under one handle, and then no rows.
  private func scroll(_ batches: [[Int]], asked: Box<[String?]> = Box([])) -> CursorDataSource<Int> {
    let rest = Box(batches[...])
    return CursorDataSource { cursor, _ in
      asked.append(cursor)
      return CursorSlice(rest.update { $0.popFirst() } ?? [], next: "handle")
    }
  }

  @Test func nextSyncStartsAtTheServersLastCursor() async throws {
    let changes = Box([1, 2, 3])
    let source = CursorDataSource { cursor, limit in
      let (start, all) = (cursor.flatMap(Int.init) ?? 0, changes.value)
      let end = min(start + limit, all.count)
      return CursorSlice(Array(all[start..<end]), next: "\(end)", hasMore: end < all.count)
    }
    let paginator = AsyncRig(source).paginator
    let last = try #require(await paginator.pages(pageSize: 2).collect().elements.last)
    #expect(last.nextKey == nil)
    changes.append(4)
    #expect(await paginator.items(from: last.resumeKey(), pageSize: 2).collect().elements == [4])
  }

  @Test func resumeKeyFallsBackToThePagesOwn() async throws {
    let paginator = AsyncRig(CollectionDataSource(0..<3)).paginator
    #expect(await paginator.pages(pageSize: 2).collect().elements.map { $0.resumeKey() } == ["2", "2"])
  }

  @Test func resumeKeyKeepsItsDirection() async throws {
    let source = CursorDataSource(directional: { _, _, _ in CursorSlice([1], previous: "a", hasMore: false) })
    let page = try await AsyncRig(source).paginator.fetch(
      key: source.key(for: "b", toward: .backward), pageSize: 1)
    #expect(page.prevKey == nil)
    #expect(page.resumeKey(toward: .backward) == source.key(for: "a", toward: .backward))
  }

  @Test func repeatedCursorIsACycleUnlessAllowed() async {
    let outcome = await AsyncRig(scroll([[1], [2], [3]])).paginator.items(pageSize: 1).collect()
    #expect((outcome.error as? PaginatorError)?.code == .keyCycle)
  }

  @Test(arguments: [0, 2]) func allowedCursorRepeatsWhileItGivesNewRows(readAhead: Int) async {
    let asked = Box<[String?]>([])
    let rig = AsyncRig(scroll([[1], [2], [3], [4]], asked: asked).allowingRepeatedCursors())
    let outcome = await rig.paginator.items(pageSize: 1, readAhead: readAhead).collect()
    #expect(outcome.elements == [1, 2, 3, 4])
    #expect(outcome.error == nil)
    #expect(asked.value == [nil] + Array(repeating: "handle", count: 4))
    #expect(rig.paginator.cachedPage(key: "", pageSize: 1) == nil)
  }

  @Test(arguments: [[[1], [2], [2], [3]], [[1], [2], [1], [3]]])
  func allowedCursorThatGivesOldRowsIsACycle(batches: [[Int]]) async {
    let outcome = await AsyncRig(scroll(batches).allowingRepeatedCursors()).paginator.items(pageSize: 1)
      .collect()
    #expect(!outcome.elements.contains(3))
    #expect((outcome.error as? PaginatorError)?.code == .keyCycle)
  }
}
