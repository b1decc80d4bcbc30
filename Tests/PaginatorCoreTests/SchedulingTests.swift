import PaginatorTesting
import TestSupport
import Testing

struct SchedulingTests {
  /// One slot, taken by a held call for "busy".
  func busyRig() -> Rig<Int> {
    let rig = Rig { $0.maxParallelCalls = 1 }
    rig.source.hold("busy")
    rig.fetch("busy")
    return rig
  }

  @Test func servesByPriorityThenArrival() {
    let rig = busyRig()
    for (key, priority) in [
      ("l1", PaginatorPriority.low), ("m", .medium), ("h1", .high), ("l2", .low), ("h2", .high),
    ] {
      rig.fetch(key, priority, isPrefetch: key == "l1")
    }
    rig.release()
    #expect(rig.source.requestedKeys == ["busy", "h1", "h2", "m", "l1", "l2"])
  }

  @Test func lowPriorityNeverStarves() {
    let rig = busyRig()
    rig.fetch("low", .low)
    for number in 0..<200 { rig.fetch("\(number)") }
    rig.release()
    #expect(rig.source.requestedKeys.firstIndex(of: "low") == 65)
  }

  @Test func oldBacklogGetsAShareWithoutBlockingUrgentCalls() {
    let rig = Rig { $0.maxParallelCalls = 1 }
    rig.source.hold()
    rig.fetch("high0")
    for number in 1..<20 {
      rig.fetch("low\(number)", .low)
      rig.fetch("high\(number)")
    }
    for call in 0..<9 {
      rig.clock.advance(by: .seconds(1))
      rig.release(call: call)
    }
    #expect(rig.source.requestedKeys.map { $0.prefix(1) }.joined() == "hhhhlhhhlh")
  }

  @Test func slotIsFreedByCompletionCancellationOrTimeout() {
    let rig = Rig {
      $0.maxParallelCalls = 2
      $0.retryPolicy = .never
    }
    rig.source.hold()
    let outcomes = ["a", "b", "c", "d", "e", "f", "g"].map { rig.fetch($0) }
    #expect(rig.source.heldKeys == ["a", "b"])
    rig.release("a")
    outcomes[1].cancel()
    #expect(rig.source.heldKeys == ["c", "d"])
    rig.clock.advance(by: .seconds(30))
    #expect(rig.source.heldKeys == ["e", "f"])
    #expect(outcomes[2].error?.code == .timedOut)
    // Late replies must not free the same slots again.
    for call in 1...3 { rig.release(call: call) }
    #expect(rig.source.heldKeys == ["e", "f"])
  }

  @Test func prefetchingLeavesTheLastSlot() {
    let rig = Rig { $0.maxParallelCalls = 3 }
    rig.source.hold()
    rig.paginator.prefetch(keys: ["a", "b", "c"], pageSize: 10)
    rig.fetch("reader")
    #expect(rig.source.heldKeys == ["a", "b", "reader"])
  }

  @Test func fetchesShareARequestAtTheirHighestPriority() {
    let rig = busyRig()
    let first = rig.fetch("a", .low)
    rig.fetch("b", .low)
    rig.fetch("m", .medium)
    let second = rig.fetch("a", .high)
    rig.fetch("b", .high).cancel()
    rig.release()
    #expect(rig.source.requestedKeys == ["busy", "a", "m", "b"])
    #expect([first.content, second.content] == [[2], [2]])
  }

  @Test func reloadSharesOnlyACallThatHasNotBegun() {
    let rig = busyRig()
    rig.fetch("queued")
    rig.fetch("queued", policy: .reload)
    rig.fetch("busy", policy: .reload)
    rig.release()
    #expect(rig.source.requestedKeys == ["busy", "queued", "busy"])
  }

  @Test func onlyTheLastWaiterCancelsTheCall() {
    let rig = Rig()
    rig.source.hold()
    let (first, second) = (rig.fetch("a"), rig.fetch("a"))
    first.cancel()
    #expect(rig.source.cancelledKeys == [])
    #expect(second.isPending)
    second.cancel()
    rig.release()
    #expect(rig.source.cancelledKeys == ["a"])
    #expect([first, second].map(\.error?.code) == [.cancelled, .cancelled])
    #expect(!rig.isInMemory("a"))
  }

  @Test func cancellingEndsTheWaitBeforeACall() {
    let rig = busyRig()
    rig.fetch("queued").cancel()
    rig.release()
    rig.source.fail("retrying", with: offline)
    rig.fetch("retrying").cancel()
    #expect(rig.clock.timeUntilNextTimer == nil)
    #expect(rig.source.requestedKeys == ["busy", "retrying"])
  }

  @Test func debounceDelaysOnlyMissesAndSparesCancelledOnes() {
    let rig = Rig { $0.debounce = .milliseconds(300) }
    let typo = rig.fetch("la")
    rig.clock.advance(by: .milliseconds(200))
    typo.cancel()
    let word = rig.fetch("lamp")
    rig.clock.advance(by: .milliseconds(299))
    #expect(word.isPending)
    rig.clock.advance(by: .milliseconds(1))
    #expect(rig.source.requestedKeys == ["lamp"])
    #expect(rig.fetch("lamp").page != nil)
  }

  @Test func throttleAllowsABurstThenASteadyRate() {
    let rig = Rig { $0.throttle = PaginatorThrottle(calls: 2, per: .seconds(1)) }
    for key in ["a", "b", "c", "d"] { rig.fetch(key) }
    #expect(rig.fetch("a").page != nil)
    let counts = [499, 1, 499, 1].map { milliseconds in
      rig.clock.advance(by: .milliseconds(milliseconds))
      return rig.source.requests.count
    }
    #expect(counts == [2, 3, 3, 4])
  }

  @Test func pausedPrefetchesWaitUnlessAReaderJoins() {
    let rig = Rig()
    rig.paginator.isPrefetchingPaused = true
    rig.paginator.prefetch(keys: ["a", "b"], pageSize: 10)
    #expect(rig.fetch("b").content == [1])
    #expect(rig.source.requestedKeys == ["b"])
    rig.paginator.isPrefetchingPaused = false
    rig.clock.settle()
    #expect(rig.isInMemory("a"))
  }

  @Test func prefetchesAndFetchesOfOnePriorityKeepTheirOrder() {
    let rig = Rig { $0.maxParallelCalls = 1 }
    rig.source.hold("a")
    for key in ["a", "b", "c", "d"] { rig.fetch(key, isPrefetch: key == "c") }
    rig.release()
    #expect(rig.source.requestedKeys == ["a", "b", "c", "d"])
  }

  @Test func sourceThatBlocksLosesItsSlotAtTheTimeout() {
    let clock = ManualPaginatorClock(mode: .stepped)
    let returned = Box<[String]>([])
    let source = InlineSource<Int> { request in
      if request.key == "slow" { clock.advance(by: .seconds(30)) }
      returned.append(request.key)
      return PaginatorPage(content: [0], key: request.key)
    }
    let rig = Rig(source, clock: clock) { ($0.maxParallelCalls, $0.retryPolicy) = (1, .never) }
    rig.paginator.fetch(key: "slow", pageSize: 10) { _ in }
    rig.fetch("next")
    #expect(returned.value == ["next", "slow"])
  }
}
