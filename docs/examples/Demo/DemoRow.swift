import Foundation
import SQLiteExample

/// What the readers need in order to show a row.
protocol DemoRow: Codable, Identifiable, Sendable where ID: Sendable {
  var columns: [String] { get }
  func text(in column: String) -> String
  func json(using encoder: JSONEncoder) throws -> String
}

extension SQLiteRow: DemoRow {
  func text(in column: String) -> String {
    switch self[column] ?? .null {
    case .null: "NULL"
    case .integer(let number): "\(number)"
    case .real(let number): "\(number)"
    case .text(let bytes): String(decoding: bytes, as: UTF8.self)
    case .blob(let bytes): "<\(bytes.count)-byte blob>"
    }
  }

  /// Written by hand, to keep the columns in the table's order.
  func json(using encoder: JSONEncoder) throws -> String {
    func json(of value: SQLiteValue) throws -> String {
      switch value {
      case .null: "null"
      case .integer(let number): "\(number)"
      case .real(let number): try encoder.text(of: number)
      case .text(let bytes): try encoder.text(of: String(decoding: bytes, as: UTF8.self))
      case .blob(let bytes): try encoder.text(of: bytes)
      }
    }
    let fields = try zip(columns, values).map { "\(try encoder.text(of: $0)):\(try json(of: $1))" }
    return "{" + fields.joined(separator: ",") + "}"
  }
}

extension JSONEncoder {
  func text(of value: some Encodable) throws -> String { String(decoding: try encode(value), as: UTF8.self) }
}
