import PaginatorAsync
import PaginatorTesting
import TestSupport
import Testing

struct SequenceTests {
  @Test func itemsGoEitherWay() async {
    let paginator = AsyncRig(offsetSource(count: 45) { $0 == 10 ? 3 : 10 }).paginator
    #expect(await paginator.items(pageSize: 10).collect().elements == Array(0..<45))
    let backward = await paginator.items(from: "30", pageSize: 10, direction: .backward).collect()
    #expect(backward.elements == (0..<40).reversed())
  }

  @Test func emptyPageIsPassedAndACycleThrows() async {
    let source = chainSource(["first": (["a"], "k1"), "k1": ([], "k2"), "k2": (["b"], "k1")])
    let (items, error) = await AsyncRig(source).paginator.items(pageSize: 1).collect()
    #expect(items == ["a", "b"])
    #expect((error as? PaginatorError)?.code == .keyCycle)
  }

  @Test func readsOnlyAsFarAheadAsAskedAndStopsWhenDropped() async throws {
    let rig = AsyncRig(offsetSource(count: 1000))
    rig.source.hold("30")
    do {
      var pages = rig.paginator.pages(pageSize: 10, readAhead: 2).makeAsyncIterator()
      rig.clock.settle()
      #expect(rig.source.requestedKeys == [])
      _ = try await pages.next()
      rig.clock.settle()
      #expect(rig.source.requestedKeys == ["0", "10", "20"])
      _ = try await pages.next()
      rig.clock.settle()
      #expect(rig.source.heldKeys == ["30"])
      withExtendedLifetime(pages) {}
    }
    #expect(rig.source.cancelledKeys == ["30"])
  }

  @Test func pausedPrefetchingDoesNotStopTheReader() async {
    let rig = AsyncRig(offsetSource(count: 30))
    rig.paginator.isPrefetchingPaused = true
    #expect(await rig.paginator.items(pageSize: 10, cachePolicy: .reload).collect().elements == Array(0..<30))
    #expect(rig.source.requestedKeys == ["0", "10", "20"])
  }

  @Test func failedReadAheadIsTriedAgainWhenTheReaderArrives() async throws {
    let rig = AsyncRig(offsetSource(count: 30))
    rig.source.fail("10", with: offline, times: 1)
    var pages = rig.paginator.pages(pageSize: 10).makeAsyncIterator()
    _ = try await pages.next()
    rig.clock.settle()
    #expect(try await pages.next()?.key == "10")
  }

  @Test func cancellationThrowsAndReachesTheSource() async {
    let rig = AsyncRig(offsetSource(count: 30))
    rig.source.hold()
    let task = Task { await rig.paginator.items(pageSize: 10).collect() }
    await rig.source.waitForRequests(1)
    task.cancel()
    #expect(await task.value.error is CancellationError)
    rig.clock.settle()
    #expect(rig.source.cancelledKeys == ["0"])
  }

  @Test func pagesReadAheadDoNotSurviveAPurge() async throws {
    let rig = AsyncRig(offsetSource(count: 30))
    var pages = rig.paginator.pages(pageSize: 10).makeAsyncIterator()
    _ = try await pages.next()
    rig.clock.settle()
    try await rig.paginator.group.purge()
    await #expect(throws: PaginatorError.self) { try await pages.next() }
  }
}
