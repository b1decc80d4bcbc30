import Foundation
import TestSupport
import Testing

@_spi(Siblings) @testable import PaginatorCore

/// The parts below the public API, each on its own.
struct PartTests {
  @Test func orderedMapAgreesWithAnArray() {
    var map = OrderedMap<Int, Int>()
    var model: [Int] = []
    for step in 0..<2000 {
      let key = step * step / 7 % 13
      switch step % 3 {
      case 0:
        map.set(key, for: key)
        if !model.contains(key) { model.append(key) }
      case 1 where map.modify(key, movingToEnd: true, { $0 }) != nil:
        model = model.filter { $0 != key } + [key]
      default:
        map.remove(key)
        model.removeAll { $0 == key }
      }
      #expect(map.values == model && map.first?.key == model.first && map.last?.key == model.last)
    }
  }

  @Test func evictorReportsEachLimitByName() {
    var evictor = Evictor<Void>(.fifo(maxPages: 3, maxBytes: 20, maxAge: .seconds(10)))
    let start = Date(timeIntervalSinceReferenceDate: 0)
    for number in 0..<5 {
      let id = PageID(key: "\(number)", pageSize: 1)
      evictor.insert(PageCacheEntry(id: id, byteCount: 10, requestedAt: start + Double(number)), ())
    }
    #expect(evictor.evict(now: start + 10).map(\.reason) == [.age, .pageCount, .bytes])
  }

  @Test func memoryCacheNoticesEveryChangeSinceARead() {
    let cache = MemoryCache(.unlimited, events: nil)
    let id = PageID(key: "a", pageSize: 1)
    var effects = Effects()
    let page = MemoryCache.Page(object: Box(0), cost: 0, requestedAt: 0, expiry: 0)
    let changes: [() -> Void] = [
      { cache.insert(page, for: id, now: .distantPast, &effects) }, cache.invalidate,
      { cache.remove(id, &effects) },
    ]
    for change in changes {
      let version = cache.read(id).version
      #expect(cache.isUnchanged(id, since: version))
      change()
      #expect(!cache.isUnchanged(id, since: version))
    }
  }

  @Test func callQueueSaysWhenItsThrottleOpens() {
    var queue = CallQueue(gate: CallGate(maxParallelCalls: 9, throttle: .init(calls: 1, per: .seconds(3))))
    let lane = CallQueue.Lane(gate: CallGate(maxParallelCalls: 9, throttle: nil))
    for _ in 0..<2 {
      queue.add(CallQueue.Call(lane: lane, urgency: Urgency(priority: .high, isPrefetch: false)) { _ in })
    }
    _ = queue.next(now: .seconds(1))
    guard case .wait(until: .seconds(4)) = queue.next(now: .seconds(1)) else {
      Issue.record("The second call should wait for the next token")
      return
    }
  }

  @Test func systemClockFiresTimersAndOrdersTimestamps() async {
    let clock = SystemPaginatorClock.system
    await withCheckedContinuation { fired in _ = clock.schedule(after: .zero) { fired.resume() } }
    // Timers that are due already still fire in the order of their deadlines.
    let (timers, fired, start) = (TimerQueue(), Box<[Int]>([]), DispatchTime.now())
    let gate = DispatchSemaphore(value: 0)
    _ = timers.schedule(at: start - .seconds(9)) { gate.wait() }
    for number in (0..<300).map({ $0 * 7 % 300 }) {
      let timer = timers.schedule(at: start - .milliseconds(300 - number)) { fired.append(number) }
      if number % 3 > 0 { timer.cancel() }
    }
    gate.signal()
    await withCheckedContinuation { last in _ = timers.schedule(at: start) { last.resume() } }
    #expect(fired.value == Array(stride(from: 0, to: 300, by: 3)))
    clock.schedule(after: .seconds(Int64.max)) { Issue.record("A cancelled timer fired") }.cancel()
    let stamps = (0..<1000).map { _ in clock.timestamp() }
    #expect(zip(stamps, stamps.dropFirst()).allSatisfy(<))
  }
}
