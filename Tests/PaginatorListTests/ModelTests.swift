import Foundation
import TestSupport
import Testing

struct ModelTests {
  /// Set LIST_MODEL_SEEDS to run more.
  static let seeds = ProcessInfo.processInfo.environment["LIST_MODEL_SEEDS"].flatMap { Int($0) } ?? 210

  @Test func invariantsHoldOnEverySnapshot() async {
    await forEachSeed(upTo: Self.seeds) { seed in
      var model = ListModel(seed: seed)
      #expect(throws: Never.self, "seed \(seed)") { try model.run(steps: 150) }
    }
  }
}
