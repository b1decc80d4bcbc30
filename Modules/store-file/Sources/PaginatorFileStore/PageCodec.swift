import Foundation

/// Turns a page's items into bytes and back.
public protocol PageCodec<Item>: Sendable {
  /// The type of the items.
  associatedtype Item: Sendable

  /// Names the encoding in each file. A page written under another name is a miss.
  var identifier: String { get }

  /// Encodes the items. The store compresses the result.
  func encode(_ items: [Item]) throws -> Data

  /// Decodes what `encode` gave.
  func decode(_ data: Data) throws -> [Item]
}

/// The default codec. It keeps dates exactly, and numbers that are not finite.
struct JSONPageCodec<Item: Codable & Sendable>: PageCodec {
  var identifier: String { "json" }

  func encode(_ items: [Item]) throws -> Data {
    let encoder = JSONEncoder()
    encoder.outputFormatting = .withoutEscapingSlashes
    encoder.nonConformingFloatEncodingStrategy = .convertToString(
      positiveInfinity: "Infinity", negativeInfinity: "-Infinity", nan: "NaN")
    return try encoder.encode(items)
  }

  func decode(_ data: Data) throws -> [Item] {
    let decoder = JSONDecoder()
    decoder.nonConformingFloatDecodingStrategy = .convertFromString(
      positiveInfinity: "Infinity", negativeInfinity: "-Infinity", nan: "NaN")
    return try decoder.decode([Item].self, from: data)
  }
}
