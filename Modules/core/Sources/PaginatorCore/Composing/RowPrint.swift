import Foundation

/// Recognizes a row in a later reply or launch, where only text can be kept: in a key or in metadata.
///
/// It is a hash of an `Identifiable` item's ID, and of any other item's value.
@_spi(Siblings) public struct RowPrint: Hashable, Sendable, LosslessStringConvertible {
  private let hash: UInt32

  /// Creates the print of an item.
  public init(of item: some Sendable) {
    hash = UInt32(truncatingIfNeeded: Self.digest(Self.identity(of: item)))
  }

  /// Reads a print.
  public init?(_ description: String) {
    guard let hash = UInt32(description, radix: 36) else { return nil }
    self.hash = hash
  }

  /// The print in base 36.
  public var description: String { String(hash, radix: 36) }

  /// FNV-1a, since Swift's own hashes differ from launch to launch.
  static func digest(_ text: String) -> UInt64 {
    text.utf8.reduce(0xcbf2_9ce4_8422_2325) { ($0 ^ UInt64($1)) &* 0x100_0000_01b3 }
  }

  static func identity(of item: Any) -> String {
    func id(of item: some Identifiable) -> Any { item.id }
    return spelling(of: (item as? any Identifiable).map { id(of: $0) } ?? item)
  }

  /// Unlike a description, it has no addresses, and does not depend on the order of a dictionary or set.
  static func spelling(of value: Any, depth: Int = 5) -> String {
    let mirror = Mirror(reflecting: value)
    if mirror.children.isEmpty || value is Data || value is URL { return "\(value)" }
    guard depth > 0 else { return "" }
    let parts = mirror.children.map { ($0.label ?? "") + ":" + spelling(of: $0.value, depth: depth - 1) }
    let isUnordered = mirror.displayStyle == .dictionary || mirror.displayStyle == .set
    return "(" + (isUnordered ? parts.sorted() : parts).joined(separator: ",") + ")"
  }
}
