import PaginatorAsync
@_spi(Siblings) import PaginatorCore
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

  @Test func repeatedCursorAskedForTwiceMovesOnOnce() async throws {
    let asked = Box<[String?]>([])
    let paginator = AsyncRig(scroll([[1], [2], [2], [3]], asked: asked).allowingRepeatedCursors()).paginator
    let second = try #require(try await paginator.fetch(key: "", pageSize: 1).nextKey)
    let pages = [
      try await paginator.fetch(key: second, pageSize: 1),
      try await paginator.fetch(key: second, pageSize: 1),
    ]
    #expect(pages.map(\.content) == [[2], [2]])
    #expect(pages[1].itemsRequestedAt == pages[0].requestedAt)
    for _ in 0..<2 {
      let error = await #expect(throws: PaginatorError.self) {
        try await paginator.fetch(key: pages[0].nextKey ?? "", pageSize: 1)
      }
      #expect(error?.code == .keyCycle)
    }
    #expect(asked.value.count == 3)
  }

  @Test func cancelledCallOfARepeatedCursorLosesNoRows() throws {
    let replies = Box<[@Sendable (Result<CursorSlice<Int>, any Error>) -> Void]>([])
    let source = CursorDataSource<Int>(isDirectional: false) { _, _, _, _, completion in
      replies.append(completion)
      return PaginatorExecution { completion(.failure(CancellationError())) }
    }.allowingRepeatedCursors()
    let page = Box<PaginatorPage<Int>?>(nil)
    _ = source.fetch(PageRequest(key: "", pageSize: 1)) { page.value = try? $0.get() }
    replies.value[0](.success(CursorSlice([1], next: "handle")))
    let second = PageRequest<Int>(key: try #require(page.value?.nextKey), pageSize: 1)
    source.fetch(second) { _ in }.cancel()
    _ = source.fetch(second) { page.value = try? $0.get() }
    replies.value[1](.success(CursorSlice([2], next: "handle")))
    #expect(page.value?.content == [2])
    #expect(replies.value.count == 2)
  }

  @Test func endOfAScrollIsAskedForAgainOnceTheReaderHasSeenIt() async throws {
    let paginator = AsyncRig(scroll([[1], [], [2]]).allowingRepeatedCursors()).paginator
    var request = PaginatorFetchRequest(
      key: try await paginator.fetch(key: "", pageSize: 1).resumeKey(), pageSize: 1)
    var contents: [[Int]] = []
    for isPrefetch in [true, false, false] {
      request.isPrefetch = isPrefetch
      contents.append(try await paginator.fetch(request).content)
    }
    #expect(contents == [[], [], [2]])
  }

  @Test func newScrollIsNotAnsweredFromAnEarlierOne() async {
    let paginator = AsyncRig(scroll([[1], [2], [], [1], [3]]).allowingRepeatedCursors()).paginator
    #expect(await paginator.items(pageSize: 1).collect().elements == [1, 2])
    #expect(await paginator.items(pageSize: 1).collect().elements == [1, 3])
  }

  @Test(arguments: [[[1], [2], [2], [3]], [[1], [2], [1], [3]]])
  func allowedCursorThatGivesOldRowsIsACycle(batches: [[Int]]) async {
    let outcome = await AsyncRig(scroll(batches).allowingRepeatedCursors()).paginator.items(pageSize: 1)
      .collect()
    #expect(!outcome.elements.contains(3))
    #expect((outcome.error as? PaginatorError)?.code == .keyCycle)
  }
}
