import Foundation
import PaginatorAsync

/// Prints each row as one line of JSON.
struct JSONLinesReader {
  let pageSize: Int
  let pageLimit: Int

  func read(_ paginator: some Paginator<some DemoRow>) async throws {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    encoder.nonConformingFloatEncodingStrategy = .convertToString(
      positiveInfinity: "Infinity", negativeInfinity: "-Infinity", nan: "NaN")

    for try await page in paginator.pages(pageSize: pageSize).prefix(pageLimit) where !page.content.isEmpty {
      let lines = try page.content.map { try $0.json(using: encoder) }
      try Console.print(lines.joined(separator: "\n"))
      // Outrunning the store would have writes dropped. Its failures are reported as events.
      try? await paginator.flush()
    }
  }
}
