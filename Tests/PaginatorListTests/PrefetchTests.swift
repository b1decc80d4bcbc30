import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

struct PrefetchTests {
  @Test func loadsOnlyInTheDirectionOfTravel() {
    let rig = ListRig(server(0..<100).offsetSource(), size: 10) { list, _ in list.prefetch = .fixed(rows: 3) }
    rig.run(.start(at: position("50")))
    rig.appear(52, 55)
    #expect(rig.keys == ["50"])
    rig.appear(56)
    #expect(rig.keys == ["50", "60"] && rig.source.requests.last?.isPrefetch == true)
    rig.appear(53)
    #expect(rig.keys.prefix(3) == ["50", "60", "40"] && rig.ids == Array(40..<70))
  }

  @Test func distanceGrowsWithSpeedAndLatencyWithinBounds() {
    func rowsLoaded(secondsPerRow: Double, latency: Double) -> Int {
      let rig = ListRig(server(0..<1000).cursorSource(), size: 20) { list, _ in list.prefetch = .adaptive() }
      rig.source.hold()
      rig.run(.start)
      rig.clock.advance(by: .seconds(latency))
      rig.release()
      for id in 1..<9 {
        rig.appear(id)
        rig.clock.advance(by: .seconds(secondsPerRow))
      }
      return rig.ids.count
    }
    #expect(rowsLoaded(secondsPerRow: 5, latency: 1) == 20)
    #expect(rowsLoaded(secondsPerRow: 0.1, latency: 0.1) == 20)
    #expect(rowsLoaded(secondsPerRow: 0.1, latency: 1) == 60)
    #expect(rowsLoaded(secondsPerRow: 0.01, latency: 20) == 120)
    // A screen being laid out is not a fast reader.
    #expect(rowsLoaded(secondsPerRow: 0, latency: 20) == 20)
  }

  /// A list whose first page of 20 took `latency`, with eight rows laid out on its screen.
  private func laidOut(latency: Double, millisecondsPerRow: Int) -> ListRig {
    let rig = ListRig(server(0..<1000).cursorSource(), size: 20) { list, _ in list.prefetch = .adaptive() }
    rig.source.hold()
    rig.run(.start)
    rig.clock.advance(by: .seconds(latency))
    rig.release()
    scroll(rig, through: 0..<8, every: .milliseconds(millisecondsPerRow))
    return rig
  }

  private func scroll(_ rig: ListRig, through ids: Range<Int>, every interval: Duration) {
    for id in ids {
      rig.appear(id)
      rig.clock.advance(by: interval)
    }
  }

  @Test(arguments: [(latency: 0.6, milliseconds: 2), (20, 2), (20, 7), (0.6, 12), (2, 12)])
  func untouchedScreenMakesOneRequest(latency: Double, milliseconds: Int) {
    let rig = laidOut(latency: latency, millisecondsPerRow: milliseconds)
    rig.clock.advance(by: .seconds(60))
    #expect(rig.keys.count == 1)
  }

  @Test func screenThatIsShownAgainLoadsNothing() {
    let rig = laidOut(latency: 0.6, millisecondsPerRow: 2)
    rig.clock.advance(by: .seconds(60))
    scroll(rig, through: 0..<8, every: .milliseconds(2))
    #expect(rig.keys.count == 1)
  }

  @Test func pauseDoesNotHideTheFlingAfterIt() {
    let rig = laidOut(latency: 0.6, millisecondsPerRow: 2)
    rig.clock.advance(by: .seconds(8))
    scroll(rig, through: 8..<38, every: .seconds(1.0 / 60))
    #expect(rig.ids.count - 38 >= 80, "there are rows for a long fling")
  }

  @Test func rowsThatKeepComingFasterThanFramesAreAFling() {
    let rig = laidOut(latency: 0.6, millisecondsPerRow: 2)
    scroll(rig, through: 8..<150, every: .milliseconds(2))
    #expect(rig.ids.count - 150 >= 80)
  }

  @Test func failedEdgeIgnoresScrollingUntilRetry() {
    let rig = ListRig(server(1...9).offsetSource(), size: 3) {
      $0.prefetch = .fixed(rows: 0)
      $1.retryPolicy = .exponential()
    }
    rig.run(.start)
    rig.source.fail("3", with: offline)
    for _ in 0..<100 {
      rig.appear(2, 3)
      rig.clock.advance(by: .seconds(1))
    }
    #expect(rig.keys == ["0", "3", "3", "3"])
    rig.source.stopFailing()
    rig.run(.retry)
    #expect(rig.keys.count == 5 && rig.ids == Array(1...6))
  }

  @Test func pausedPrefetchGoesAheadWhenTheReaderArrives() {
    let rig = ListRig(server(1...20).offsetSource(), size: 10) { list, _ in list.prefetch = .fixed(rows: 5) }
    rig.paginator.isPrefetchingPaused = true
    rig.run(.start)
    rig.appear(7)
    #expect(rig.keys == ["0"])
    rig.appear(10)
    #expect(rig.ids.count == 20)
  }

  @Test func reachingAPageReportsItsUseOnce() {
    let events = PaginatorEventRecorder()
    let rig = ListRig(server(1...9).offsetSource(), size: 3) {
      $0.prefetch = .fixed(rows: 1)
      $1.analytics = events
    }
    rig.run(.start)
    rig.appear(1, 2, 3, 4, 5)
    #expect(events.events(.use).map(\.page?.key) == ["0", "3"] && rig.keys.count == 3)
  }

  @Test func emptyPagesAreFollowedUpToALimit() {
    let rig = ListRig(
      InlineSource<Post> { PaginatorPage(content: [], key: $0.key, nextKey: $0.key + "x") }, size: 1
    ) { list, _ in
      list.maxEmptyPages = 4
    }
    #expect(rig.run(.start).value)
    #expect(
      rig.keys.count == 4 && rig.snapshot.next.hasMore && !rig.snapshot.next.isLoading
        && !rig.snapshot.isEmptyResult)
    rig.run(.loadNext)
    #expect(rig.keys.count == 8)
  }

  @Test func rejectedCursorIsReplacedFromAnEarlierPage() {
    let pages = Box<[String: ([Int], String?)]>(["first": ([1, 2], "k9")])
    let rig = ListRig(scripted(pages), size: 2)
    rig.run(.start)
    pages.value = ["first": ([1, 2], "k10"), "k10": ([3], nil)]
    rig.run(.loadNext)
    #expect(rig.keys == ["first", "k9", "first", "k10"])
    #expect(rig.history.value.dropFirst(2).allSatisfy { $0.items.count >= 2 })
    #expect(rig.ids == [1, 2, 3])
  }

  @Test func prefetchingDoesNotUndoALoadAgainstTheReadersDirection() {
    let rig = ListRig(server(0..<40).offsetSource(), size: 4) { list, _ in
      (list.maxPages, list.prefetch) = (2, .fixed(rows: 1))
    }
    rig.run(.start(at: position("8")))
    rig.appear(9, 8)
    rig.run(.loadNext)
    #expect(rig.ids == Array(8..<16))
    rig.appear(9, 8)
    #expect(rig.ids == Array(4..<12))
  }

  @Test func cursorThatIsAlwaysRejectedDoesNotLoop() {
    let rig = ListRig(scripted(Box(["first": ([1, 2], "k9")])), size: 2) { list, _ in
      list.prefetch = .adaptive()
    }
    rig.run(.start)
    rig.appear(2, 1, 2)
    #expect(rig.keys == ["first", "k9", "first", "k9"] && rig.snapshot.next.error?.code == .invalidKey)
  }

  @Test(arguments: [false, true], [false, true]) func droppedPagesComeBackEvenOneWay(
    isForwardOnly: Bool, isCached: Bool
  ) {
    let rig = ListRig(server(0..<100).cursorSource(directions: isForwardOnly ? .forward : .all), size: 5) {
      list, _ in
      list.maxPages = 3
      list.prefetch = .fixed(rows: 50)
    }
    rig.run(.start)
    for id in Array(0..<100) + (0..<100).reversed() {
      if id == 99, !isCached { rig.paginator.clear() }
      rig.appear(id)
      #expect(rig.ids.contains(id) && rig.ids.count <= 15)
    }
    #expect(rig.snapshot.previous.isAtEnd && rig.snapshot.gaps.isEmpty)
    #expect(rig.keys.count == (isCached ? 20 : 37))
  }

  @Test func readerAtTheVeryTopIsGivenThePageBefore() {
    let rig = ListRig(server(0..<40).offsetSource(), size: 4) { list, _ in list.prefetch = .fixed(rows: 1) }
    rig.run(.start(at: position("8")))
    rig.appear(8)
    #expect(rig.ids == Array(4..<12))
  }

  @Test func newFilterWakesAnEdgeThatGaveUp() {
    let rig = ListRig(server(0..<40).cursorSource(), size: 2) { list, _ in list.maxEmptyPages = 2 }
    rig.list.setFilter { _ in false }
    rig.run(.start)
    rig.list.setFilter { $0.id == 5 }
    rig.clock.settle()
    #expect(rig.ids == [5])
  }
}
