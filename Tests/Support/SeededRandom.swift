import Foundation

/// SplitMix64: the same numbers for the same seed, on every platform.
package struct SeededRandom: RandomNumberGenerator, Sendable {
  private var state: UInt64

  package init(seed: Int) { state = UInt64(truncatingIfNeeded: seed) }

  package mutating func next() -> UInt64 {
    state &+= 0x9e37_79b9_7f4a_7c15
    var value = (state ^ (state >> 30)) &* 0xbf58_476d_1ce4_e5b9
    value = (value ^ (value >> 27)) &* 0x94d0_49bb_1331_11eb
    return value ^ (value >> 31)
  }

  package mutating func int(below limit: Int) -> Int { .random(in: 0..<max(limit, 1), using: &self) }

  package mutating func chance(_ probability: Double) -> Bool {
    .random(in: 0..<1, using: &self) < probability
  }
}

/// Every fifth seed, so that a plain `swift test` ends within a minute. `scripts/test` asks for them all.
package func seedsToRun(of seeds: some Sequence<Int>) -> [Int] {
  let step = ProcessInfo.processInfo.environment["PAGINATOR_ALL_SEEDS"] == nil ? 5 : 1
  return seeds.enumerated().filter { $0.offset.isMultiple(of: step) }.map(\.element)
}

/// Gives way between seeds, since a long loop would keep one of the few test threads from every other test.
package func forEachSeed(in seeds: some Sequence<Int>, _ body: (Int) -> Void) async {
  for seed in seedsToRun(of: seeds) {
    body(seed)
    await Task.yield()
  }
}
