import PaginatorTesting
import TestSupport
import Testing

struct AroundTests {
  @Test func keyPageComesFirstAtItsPriorityAndFinishedLast() {
    let rig = Rig(offsetSource(count: 100))
    let events = rig.around("50", depth: 2).value
    #expect(events.first?.page?.key == "50")
    #expect(
      events.dropLast().sorted { $0.distance < $1.distance }.map(\.page?.key) == [
        "30", "40", "50", "60", "70",
      ])
    #expect(events.last?.isFinished == true)
    #expect(rig.source.requests.map(\.priority) == [.high, .low, .low, .low, .low])
  }

  @Test func depthZeroAndNoDirectionGiveOnlyTheKeyPage() {
    #expect(Rig(offsetSource(count: 100)).around("50", depth: 0).value.map(\.page?.key) == ["50", nil])
    #expect(Rig(offsetSource(count: 100)).around("50", depth: 2, []).value.map(\.page?.key) == ["50", nil])
  }

  @Test func predictableKeysLoadInParallelAndArriveInOrder() {
    let rig = Rig(offsetSource(count: 100))
    rig.source.hold("10")
    let events = rig.around("0", depth: 3, .forward)
    #expect(rig.source.requestedKeys == ["0", "10", "20", "30"])
    #expect(events.value.count == 1)
    rig.release()
    #expect(events.value.map(\.page?.key) == ["0", "10", "20", "30", nil])
  }

  @Test func wrongGuessIsNeverDelivered() {
    let events = Rig(offsetSource(count: 100) { $0 == 10 ? 5 : 10 }).around("0", depth: 3, .forward).value
    #expect(events.compactMap(\.page).flatMap(\.content) == Array(0..<35))
  }

  @Test func cursorsLoadInAChain() {
    let rig = Rig(chainSource(["first": (["a"], "k1"), "k1": (["b"], "k2"), "k2": (["c"], nil)]))
    rig.source.hold("k1")
    _ = rig.around("first", depth: 2)
    #expect(rig.source.requestedKeys == ["first", "k1"])
  }

  @Test func failedNeighbourEndsOnlyItsDirection() {
    let rig = Rig(offsetSource(count: 100))
    rig.source.fail("60", with: Broken())
    let events = rig.around("50", depth: 2).value
    #expect(events.compactMap(\.page?.key) == ["50", "40", "30"])
    #expect(events.filter { $0.error != nil }.map(\.distance) == [1])
  }

  @Test func cancellingStopsEveryCallAndStillFinishes() {
    let rig = Rig(offsetSource(count: 100))
    for key in ["40", "60"] { rig.source.hold(key) }
    let events = Box<[PaginatorAroundEvent<Int>]>([])
    let execution = rig.paginator.fetchAround(key: "50", pageSize: 10) { events.append($0) }
    rig.clock.settle()
    execution.cancel()
    rig.clock.settle()
    #expect(rig.source.cancelledKeys.sorted() == ["40", "60"])
    #expect(events.value.map(\.error?.code) == [nil, .cancelled, nil])
  }

  @Test func wrongGuessesAreGivenUp() {
    let rig = Rig(offsetSource(count: 1_000_000) { 50 + $0 * $0 % 47 })
    let events = rig.around("0", size: 100, depth: 60, .forward).value
    let rows = events.compactMap(\.page).flatMap(\.content)
    #expect(events.count == 62 && rows == Array(0..<rows.count))
    #expect(rig.source.requests.count < 400)
  }

  @Test func onlyNeighboursArePrefetches() {
    let rig = Rig(offsetSource(count: 100))
    _ = rig.around("50", depth: 1)
    #expect(rig.source.requests.map(\.isPrefetch) == [false, true, true])
  }

  @Test func directionThatEndsCancelsItsGuessesAtOnce() {
    let rig = Rig(offsetSource(count: 100))
    for key in ["40", "60", "70"] { rig.source.hold(key) }
    _ = rig.around("50", depth: 2)
    rig.release("60", failingWith: Broken())
    #expect(rig.source.cancelledKeys == ["70"])
  }

  @Test func guessedPagesDoNotSurviveAPurge() {
    let rig = Rig(offsetSource(count: 100))
    let events = Box<[PaginatorAroundEvent<Int>]>([])
    rig.source.hold("10")
    rig.paginator.fetchAround(key: "0", pageSize: 10, depthLevel: 3) { event in
      events.append(event)
      if event.page?.key == "10" { rig.paginator.group.purge { _ in } }
    }
    rig.clock.settle()
    rig.release()
    #expect(events.value.compactMap(\.page?.key) == ["0", "10"])
    #expect(events.value.compactMap(\.error?.code) == [.purged])
  }
}
