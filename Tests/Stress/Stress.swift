import Foundation

/// A guarantee that did not hold.
struct Violation: Error, CustomStringConvertible { let description: String }

/// Checks that need a process of their own, or more seeds than a test run has time for.
@main
enum Stress {
  static func main() {
    let arguments = Array(CommandLine.arguments.dropFirst())
    let numbers = arguments.dropFirst().compactMap { Int($0) }
    do {
      switch (arguments.first, numbers.count) {
      case ("simulate", 1...2), ("list", 1...2), ("slots", 1...2), ("edits", 1...2), ("accounts", 1...2),
        ("actions", 1...2):
        let first = numbers.count == 2 ? numbers[1] : 0
        let seeds = first..<first + max(numbers[0], 0)
        if arguments.first == "edits" {
          try EditModel.run(seeds: seeds)
        } else if arguments.first == "accounts" {
          try AccountModel.run(seeds: seeds)
        } else if arguments.first == "actions" {
          try ActionModel.run(seeds: seeds)
        } else if arguments.first != "simulate" {
          try ListModel.run(seeds: seeds, showsPlaceholders: arguments.first == "slots")
        } else {
          for seed in seeds { try Simulation.run(seed: seed) }
        }
        print("\(numbers[0]) seeds kept every invariant.")
      case ("regressions", 0): print("\(try Regressions.run()) seeds that once failed kept every invariant.")
      case ("threads", 0...1): print(try ThreadStress(operationCount: numbers.first ?? 100_000).run())
      case ("limits", 0): print(try Limits.run(floods: arguments.dropFirst().compactMap(URL.init(string:))))
      default:
        throw Violation(
          description:
            "Usage: paginator-stress simulate|list|slots|edits|accounts|actions COUNT [FIRST-SEED] | regressions | threads [COUNT] | limits [URL...]"
        )
      }
    } catch {
      print(error)
      exit(1)
    }
  }
}
