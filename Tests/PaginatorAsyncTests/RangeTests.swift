import PaginatorAsync
import PaginatorTesting
import TestSupport
import Testing

@Suite struct RangeTests {
  private func paginator(_ source: some PaginatorDataSource<Int>) -> (
    CallbackPaginator<Int>, ControlledDataSource<Int>
  ) {
    var config = PaginatorConfig.timeless
    config.retryPolicy = .never
    let controlled = ControlledDataSource(source)
    return (CallbackPaginator(dataSource: controlled, config: config), controlled)
  }

  private func asked(_ source: ControlledDataSource<Int>) -> [String] {
    source.requests.map { "\($0.pageSize) at \($0.key)" }
  }

  @Test func offsetsAskForJustTheRange() async throws {
    let (paginator, source) = paginator(CollectionDataSource(0..<1000))
    #expect(try await paginator.items(in: 95..<110, pageSize: 50) == Array(95..<110))
    #expect(asked(source) == ["15 at 95"])
  }

  @Test(arguments: [("50", "10 at 100"), ("100", "5 at 95")]) func cachedPagesGiveWhatTheyHave(
    key: String, rest: String
  ) async throws {
    let (paginator, source) = paginator(CollectionDataSource(0..<1000))
    _ = try await paginator.fetch(key: key, pageSize: 50)
    #expect(try await paginator.items(in: 95..<110, pageSize: 50) == Array(95..<110))
    #expect(Array(asked(source).dropFirst()) == [rest])
  }

  @Test func pageNumbersAskForThePagesThatHoldIt() async throws {
    let (paginator, source) = paginator(FakePageServer(0..<1000).pageNumberSource())
    #expect(try await paginator.items(in: 95..<110, pageSize: 50) == Array(95..<110))
    #expect(source.requestedKeys == ["2", "3"])
  }

  @Test(arguments: 0..<300) func anyRangeIsRightUnderAnyCap(seed: Int) async throws {
    var random = SeededRandom(seed: seed)
    let (count, size) = (random.int(below: 120), 1 + random.int(below: 20))
    let server = FakePageServer(0..<count, maxPageSize: 1 + random.int(below: 25))
    let source: any PaginatorDataSource<Int> =
      seed % 2 == 0
      ? server.pageNumberSource(reportsTotal: random.chance(0.5))
      : server.offsetSource(checksOverlap: random.chance(0.5), reportsTotal: random.chance(0.5))
    let (paginator, _) = paginator(source)
    for _ in 0..<4 {
      let start = random.int(below: 150)
      let range = start..<start + random.int(below: 50)
      #expect(try await paginator.items(in: range, pageSize: size) == Array(range.clamped(to: 0..<count)))
    }
  }

  @Test func pagesFromBeforeAndAfterAChangeAreNotMixed() async throws {
    let server = FakePageServer(0..<1000)
    let (paginator, _) = paginator(server.offsetSource())
    _ = try await paginator.fetch(key: "50", pageSize: 50)
    server.insert(-1, at: 0)
    #expect(try await paginator.items(in: 95..<110, pageSize: 50) == Array(94..<109))
  }

  @Test func storedPageThatVersion1HasShortenedIsReadAgain() async throws {
    let (server, store) = (FakePageServer(0..<1000), InMemoryPageStore<Int>())
    let first = CallbackPaginator(dataSource: server.pageNumberSource(), store: store)
    _ = try await first.fetch(key: "1", pageSize: 50)
    try await first.flush()
    server.removeAll { $0 == 3 }
    store.pages = store.pages.mapValues { page in
      page.with {
        $0.content.remove(at: 3)
        $0.metadata["paginator.shortened"] = "true"
      }
    }
    let paginator = CallbackPaginator(dataSource: server.pageNumberSource(), store: store)
    #expect(try await paginator.items(in: 48..<51, pageSize: 50) == [49, 50, 51])
  }

  @Test func stalePageServesOffline() async throws {
    let (paginator, source) = paginator(CollectionDataSource(0..<1000))
    _ = try await paginator.fetch(key: "50", pageSize: 50)
    paginator.invalidate()
    source.fail(with: offline)
    #expect(try await paginator.items(in: 60..<62, pageSize: 50) == [60, 61])
  }

  @Test(arguments: [-1..<5, 0..<Int.max, Int.min..<Int.max, Int.max - 1..<Int.max, 0..<1_000_001])
  func absurdRangeIsAnError(range: Range<Int>) async {
    let (paginator, source) = paginator(CollectionDataSource(0..<10))
    let error = await #expect(throws: PaginatorError.self) {
      try await paginator.items(in: range, pageSize: 50)
    }
    #expect(error?.code == .invalidRange)
    #expect(source.requests.isEmpty)
  }

  @Test func cursorsAreAnError() async {
    let (paginator, _) = paginator(FakePageServer(0..<10).cursorSource())
    let error = await #expect(throws: PaginatorError.self) {
      try await paginator.items(in: 0..<5, pageSize: 50)
    }
    #expect(error?.code == .invalidConfig)
  }

  @Test(arguments: [("1", 5), ("5", 5), ("9", 5)]) func totalPagesFollowsTheServersCap(
    key: String, pages: Int
  ) async throws {
    let (paginator, _) = paginator(FakePageServer(0..<95, maxPageSize: 20).pageNumberSource())
    _ = try await paginator.fetch(key: "2", pageSize: 50)
    #expect(try await paginator.fetch(key: key, pageSize: 50).totalPages == pages)
  }

  @Test func rangeThatSlidesInBothReadingsThrows() async {
    let total = Box(100)
    let source = OffsetDataSource<Int> { offset, limit in
      total.value -= 1
      return PageSlice(Array(offset..<offset + limit), totalCount: total.value)
    }
    let error = await #expect(throws: PaginatorError.self) {
      try await AsyncRig(source).paginator.items(in: 0..<20, pageSize: 10)
    }
    #expect(error?.code == .feedChanged)
  }
}
