import Foundation

/// A 24-bit hash of an item's ID. A false match costs only the read of a page.
struct Fingerprint: Sendable {
  /// Four printable bytes.
  let code: UInt32
  /// Whether the next launch gets the same. Swift's own hashes differ from launch to launch.
  let isLasting: Bool

  init(_ id: some Hashable) {
    let lasting = Self.text(of: id).map { text in
      text.utf8.reduce(0x811c_9dc5 as UInt32) { ($0 ^ UInt32($1)) &* 0x100_0193 }
    }
    let hash = lasting ?? UInt32(truncatingIfNeeded: id.hashValue)
    code = ((hash ^ hash >> 6) & 0x3f3f_3f3f) + 0x3030_3030
    isLasting = lasting != nil
  }

  init(identifying item: some Identifiable) { self.init(item.id) }

  /// Only for types whose equal values are known to be spelled alike.
  private static func text(of id: Any) -> String? {
    switch id {
    case let text as String:
      text.utf8.allSatisfy { $0 < 0x80 } ? text : text.precomposedStringWithCanonicalMapping
    case let number as any BinaryInteger: number.description
    case let uuid as UUID: uuid.uuidString
    case let url as URL: url.absoluteString
    case let wrapper as any RawRepresentable: text(of: wrapper.rawValue)
    default: nil
    }
  }
}

/// Which items a page holds, in a form that fits its metadata. docs/store-format.md specifies it.
struct RowDigest: Equatable, Sendable {
  /// Whose notion of an item's ID it was made with.
  enum Author: UInt8 {
    case identifiable = 0x69
    case list = 0x6c
    case edit = 0x65
  }

  static let metadataName = "paginator.rows"

  let author: Author
  let codes: [UInt32]

  var text: String {
    let bytes = codes.flatMap { withUnsafeBytes(of: $0.littleEndian, Array.init) }
    return String(decoding: [author.rawValue] + bytes, as: UTF8.self)
  }
}

extension RowDigest {
  /// Nil if the text is damaged.
  init?(text: String) {
    let bytes = Array(text.utf8)
    guard let author = bytes.first.flatMap(Author.init), bytes.count % 4 == 1 else { return nil }
    self.author = author
    codes = bytes.withUnsafeBytes { raw in
      stride(from: 1, to: raw.count, by: 4).map {
        UInt32(littleEndian: raw.loadUnaligned(fromByteOffset: $0, as: UInt32.self))
      }
    }
  }
}
