import Foundation

/// Any JSON, since the demo cannot know an API's items. An app decodes a type of its own.
enum JSONRow: Hashable, Codable {
  case null
  case bool(Bool)
  /// A `Double` would change a 64-bit ID.
  case number(Decimal)
  /// A number beyond the range of `Decimal`.
  case extreme(Double)
  case string(String)
  case array([JSONRow])
  case object([String: JSONRow])

  init(from decoder: any Decoder) throws {
    let container = try decoder.singleValueContainer()
    if container.decodeNil() {
      self = .null
    } else if let text = try? container.decode(String.self) {
      self = .string(text)
    } else if let flag = try? container.decode(Bool.self) {
      self = .bool(flag)
    } else if (try? decoder.unkeyedContainer()) != nil {
      self = .array(try container.decode([JSONRow].self))
    } else if let number = try? container.decode(Double.self) {
      self = (try? container.decode(Decimal.self)).map(Self.number) ?? .extreme(number)
    } else {
      self = .object(try container.decode([String: JSONRow].self))
    }
  }

  func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    switch self {
    case .null: try container.encodeNil()
    case .bool(let flag): try container.encode(flag)
    case .number(let number): try container.encode(number)
    case .extreme(let number): try container.encode(number)
    case .string(let text): try container.encode(text)
    case .array(let values): try container.encode(values)
    case .object(let fields): try container.encode(fields)
    }
  }
}

extension JSONRow: DemoRow {
  private var fields: [String: JSONRow] {
    if case .object(let fields) = self { fields } else { ["value": self] }
  }

  var id: JSONRow { fields["id"].flatMap { $0 == .null ? nil : $0 } ?? self }
  var columns: [String] { fields.keys.sorted() }

  func text(in column: String) -> String {
    if case .string(let text)? = fields[column] { return text }
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    return (try? fields[column]?.json(using: encoder)) ?? ""
  }

  func json(using encoder: JSONEncoder) throws -> String { try encoder.text(of: self) }
}
