import Foundation

/// One value, exactly as SQLite holds it.
public enum SQLiteValue: Hashable, Codable, Sendable {
  /// No value.
  case null
  /// A 64-bit integer.
  case integer(Int64)
  /// A floating-point number, which may be infinite.
  case real(Double)
  /// Text, kept as bytes: SQLite allows invalid UTF-8, and a cursor that repaired it would name another row.
  case text(Data)
  /// Bytes.
  case blob(Data)

  /// Creates a text value.
  public init(_ string: String) { self = .text(Data(string.utf8)) }

  /// The text of a text value, with invalid UTF-8 replaced.
  public var string: String? {
    guard case .text(let bytes) = self else { return nil }
    return String(decoding: bytes, as: UTF8.self)
  }
}

extension SQLiteValue: RawRepresentable {
  /// A lossless spelling without commas. Cursors and `Codable` use it, as JSON numbers cannot be infinite.
  public var rawValue: String {
    switch self {
    case .null: "n"
    case .integer(let number): "i\(number)"
    case .real(let number): "r\(number)"
    case .text(let bytes): "t" + bytes.base64EncodedString()
    case .blob(let bytes): "b" + bytes.base64EncodedString()
    }
  }

  /// Reads back a ``rawValue``.
  public init?(rawValue: String) {
    let rest = String(rawValue.dropFirst())
    let value: Self? =
      switch rawValue.first {
      case "n" where rest.isEmpty: .null
      case "i": Int64(rest).map(Self.integer)
      case "r": Double(rest).map(Self.real)
      case "t": Data(base64Encoded: rest).map(Self.text)
      case "b": Data(base64Encoded: rest).map(Self.blob)
      default: nil
      }
    guard let value else { return nil }
    self = value
  }
}
