import Foundation

/// The pieces in which a store holds the outer rows of a much-grown page. The page's own record, its head,
/// names them. A piece is written once under a new name, so writing the head changes the whole page in one step.
struct PageLayout: Equatable, Sendable {
  struct Piece: Equatable, Sendable {
    var name = UUID().uuidString
    let rowCount: Int

    func id(in page: PageID) -> PageID {
      PageID(key: PageLayout.keyPrefix + name + ":" + page.key, pageSize: page.pageSize)
    }
  }

  private static let keyPrefix = "paginator.piece:"
  private static let nameLength = 36
  private static let beforeMarker = "paginator.before"
  private static let afterMarker = "paginator.after"

  /// Each side runs from the head outward.
  var before: [Piece] = []
  var after: [Piece] = []

  var pieces: [Piece] { before + after }
  var isEmpty: Bool { before.isEmpty && after.isEmpty }

  subscript(side: PageDirection) -> [Piece] {
    get { side == .forward ? after : before }
    set { if side == .forward { after = newValue } else { before = newValue } }
  }

  /// Whether the keys of the page's pieces would be as short as every store must accept.
  static func canSplit(_ page: PageID) -> Bool {
    page.key.utf8.count + keyPrefix.utf8.count + nameLength < 8192
  }

  /// The page that a stored record is a piece of, if it is one.
  static func owner(of record: PageID) -> PageID? {
    guard record.key.utf8.starts(with: keyPrefix.utf8) else { return nil }
    let rest = record.key.utf8.dropFirst(keyPrefix.utf8.count + nameLength)
    guard rest.first == UInt8(ascii: ":") else { return nil }
    return PageID(key: String(decoding: rest.dropFirst(), as: UTF8.self), pageSize: record.pageSize)
  }

  func write(to metadata: inout [String: String]) {
    for (marker, side) in [(Self.beforeMarker, before), (Self.afterMarker, after)] {
      metadata[marker] = side.isEmpty ? nil : side.map { "\($0.name):\($0.rowCount)" }.joined(separator: ",")
    }
  }
}

extension PageLayout {
  /// Nil if the metadata is damaged.
  init?(metadata: [String: String]) {
    for (marker, side) in [(Self.beforeMarker, PageDirection.backward), (Self.afterMarker, .forward)] {
      for text in metadata[marker]?.split(separator: ",", omittingEmptySubsequences: false) ?? [] {
        let fields = text.split(separator: ":")
        guard fields.count == 2, fields[0].utf8.count == Self.nameLength, let rowCount = Int(fields[1])
        else { return nil }
        self[side].append(Piece(name: String(fields[0]), rowCount: rowCount))
      }
    }
  }
}
