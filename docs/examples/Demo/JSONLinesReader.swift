import Foundation
import PaginatorAsync
import SQLiteExample

/// Prints each row as one line of JSON, with its columns in the table's order.
struct JSONLinesReader {
  let pageSize: Int
  let pageLimit: Int

  func read(_ paginator: some Paginator<SQLiteRow>) async throws {
    let encoder = JSONEncoder()
    encoder.outputFormatting = .withoutEscapingSlashes
    encoder.nonConformingFloatEncodingStrategy = .convertToString(
      positiveInfinity: "Infinity", negativeInfinity: "-Infinity", nan: "NaN")
    func json(_ value: some Encodable) throws -> String {
      String(decoding: try encoder.encode(value), as: UTF8.self)
    }
    func json(of value: SQLiteValue) throws -> String {
      switch value {
      case .null: "null"
      case .integer(let number): "\(number)"
      case .real(let number): try json(number)
      case .text(let bytes): try json(String(decoding: bytes, as: UTF8.self))
      case .blob(let bytes): try json(bytes)
      }
    }

    for try await page in paginator.pages(pageSize: pageSize).prefix(pageLimit) {
      guard let names = try page.content.first?.columns.map(json) else { continue }
      let lines = try page.content.map { row in
        "{" + (try zip(names, row.values).map { "\($0):\(try json(of: $1))" }).joined(separator: ",") + "}"
      }
      try Console.print(lines.joined(separator: "\n"))
      // Outrunning the store would have writes dropped. Its failures are reported as events.
      try? await paginator.flush()
    }
  }
}
