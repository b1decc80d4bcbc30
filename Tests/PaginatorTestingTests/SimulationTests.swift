import Foundation
import PaginatorTesting
import TestSupport
import Testing

struct SimulationTests {
  /// When each of `count` fetches, made one after another, ends, and how.
  func run(count: Int = 1, seed: Int = 0, _ configure: (inout SimulatedPageNetwork) -> Void) -> [(
    seconds: Double, error: PaginatorError?
  )] {
    let clock = ManualPaginatorClock(mode: .stepped)
    let source = SimulatedDataSource(countingSource(), clock: clock, seed: seed)
    configure(&source.network)
    var config = PaginatorConfig()
    (config.clock, config.random) = (clock, { 0 })
    let paginator = CallbackPaginator(dataSource: source, config: config)
    let endings = Box<[(seconds: Double, error: PaginatorError?)]>([])
    for number in 0..<count {
      let start = clock.uptime
      paginator.fetch(key: "\(number)", pageSize: 1) {
        endings.append(((clock.uptime - start) / .seconds(1), $0.error))
      }
      clock.advance(by: .seconds(number == count - 1 ? 100 : 0))
    }
    return endings.value
  }

  @Test func failuresTimeoutsAndGoingOfflinePassOnTheClock() {
    #expect(run { $0.latency = .seconds(2) }.map(\.seconds) == [2])
    #expect(run { $0.failuresLeft = 2 }.map(\.seconds) == [0.9])
    #expect(run { $0.failuresLeft = 2 }.map(\.error) == [nil])
    #expect(run { $0.timeoutsLeft = 1 }.map(\.seconds) == [30.3])
    #expect(
      (run { $0.isOffline = true }.first?.error?.underlyingError as? URLError)?.code
        == .notConnectedToInternet)
    #expect(run { $0.failureRate = 1 }.first?.error?.attempts == 3)
  }

  @Test func rateLimitSaysHowLongToWait() {
    #expect(
      run(count: 3) { $0.rateLimit = PaginatorThrottle(calls: 2, per: .seconds(10)) }.map(\.seconds) == [
        0, 0, 10,
      ])
  }

  @Test func seedDecidesTheLatencies() {
    let runs = [1, 1, 2].map { seed in
      run(count: 4, seed: seed) { ($0.latency, $0.latencySigma) = (.seconds(1), 0.6) }.map(\.seconds)
    }
    #expect(runs[0] == runs[1] && runs[0] != runs[2] && Set(runs[0]).count == 4)
  }

  @Test func timestampsRiseUntilTheDateIsSetBack() {
    let clock = ManualPaginatorClock()
    let first = clock.timestamp()
    #expect(clock.timestamp() > first)
    clock.now -= 100
    #expect(clock.timestamp() == clock.now)
  }

  @Test func timersFireInOrderAndSettingTheDateFiresNone() {
    let (clock, fired) = (ManualPaginatorClock(), Box<[Int]>([]))
    for (number, seconds) in [3, 1, 1, 9].enumerated() {
      _ = clock.schedule(after: .seconds(seconds)) { fired.append(number) }
    }
    clock.now += 100
    #expect(fired.value == [])
    clock.advance(by: .seconds(3))
    #expect(fired.value == [1, 2, 0] && clock.timeUntilNextTimer == .seconds(6))
  }
}
