import PaginatorTesting
import TestSupport
import Testing

struct OverlapConformanceTests {
  /// Claims to check overlap, and gives each page the preceding row that the test chooses.
  struct OverlapSource: PaginatorDataSource {
    let firstKey = "0"
    let keyTraits = offsetSource(count: 12, checksOverlap: true).keyTraits
    let precedingItem: @Sendable (_ firstRow: Int) -> Int?

    func fetch(
      _ request: PageRequest<Int>,
      completion: @escaping @Sendable (Result<PaginatorPage<Int>, any Error>) -> Void
    ) -> PaginatorExecution {
      offsetSource(count: 12).fetch(request) { result in
        completion(
          result.map { page in
            var values = page.values
            values.precedingItem = page.content.first.flatMap { $0 > 0 ? precedingItem($0) : nil }
            return PaginatorPage(values)
          })
      }
    }
  }

  private func report(precedingItem: @escaping @Sendable (Int) -> Int?) async -> String {
    var checks = PaginatorConformance()
    checks.clock = ManualPaginatorClock()
    let problems = await checks.problems(in: OverlapSource(precedingItem: precedingItem), id: \.self)
    return problems.map { "\($0)" }.joined(separator: "\n")
  }

  @Test func rightPrecedingItemConforms() async {
    #expect(await report { $0 - 1 } == "")
  }

  @Test func missingPrecedingItemIsNamed() async {
    let report = await report { _ in nil }
    #expect(report.contains("checksOverlap"))
    #expect(report.contains("has no precedingItem"))
  }

  @Test func wrongPrecedingItemIsNamed() async {
    let report = await report { _ in 99 }
    #expect(report.contains("gives 99 as its precedingItem"))
  }
}
