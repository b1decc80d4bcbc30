import Foundation
import TestSupport
import Testing

struct ModelTests {
  /// LIST_MODEL_SEEDS is a number of seeds to run, or a list of them with a comma after each. Use it with `scripts/test`.
  static var seeds: [Int] {
    guard let setting = ProcessInfo.processInfo.environment["LIST_MODEL_SEEDS"] else {
      // The later ones reach rare overlaps between pages that are dropped and come back.
      return Array(0..<210) + [1096, 1158, 1191, 1247, 1284, 2177, 4848, 6473, 8272, 8722, 9636]
        // In these, pages from before a refresh stand in beyond a gap.
        + [917, 938, 1241, 1570, 1621]
    }
    return Int(setting).map { Array(0..<max($0, 0)) } ?? setting.split(separator: ",").compactMap { Int($0) }
  }

  @Test func invariantsHoldOnEverySnapshot() async {
    await forEachSeed(in: Self.seeds) { seed in
      var model = ListModel(seed: seed)
      #expect(throws: Never.self, "seed \(seed)") { try model.run(steps: 150) }
    }
  }
}
