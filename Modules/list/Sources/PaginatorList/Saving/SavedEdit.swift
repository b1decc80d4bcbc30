import Foundation

/// One entry of an ``EditLog``.
struct SavedEdit<Item: Sendable, ID: Hashable & Sendable> {
  indirect enum Content {
    case value(SharedItems<Item, ID>.Record)
    case place(Placement<Item, ID>)
  }

  /// An entry replaces an older one with its key.
  indirect enum Key: Hashable {
    case value(ID)
    case place(ID, Date)
  }

  let content: Content
  /// Items with the IDs that it names. A feed's store holds only items, so they stand in for IDs that are not `Codable`.
  let witnesses: [Item]
  let hint: EditHint

  init(_ content: Content, witnesses: [Item] = []) {
    self.content = content
    self.witnesses = witnesses.isEmpty || ID.self is any Codable.Type ? [] : witnesses
    hint = if case .value(let record) = content { EditHint(record.id) } else { .everyPage }
  }

  var key: Key {
    switch content {
    case .value(let record): .value(record.id)
    case .place(let placement): .place(placement.id, placement.date)
    }
  }

  var id: ID {
    switch key {
    case .value(let id), .place(let id, _): id
    }
  }

  /// False for the first insert of a row.
  var mayHaveBeenPlaced: Bool {
    if case .place(let placement) = content { placement.isMove } else { true }
  }

  var date: Date {
    switch content {
    case .value(let record): record.version.asOf
    case .place(let placement): placement.date
    }
  }
}

/// Three characters that say which pages may need a saved edit, so that a launch can read those edits first.
///
/// It is a hash of the ID's description. If that differs between launches, the edit only shows a moment later.
struct EditHint: Comparable {
  /// For a placement, which may bring a row to any page.
  static let everyPage = EditHint(bytes: [0x2a, 0x2a, 0x2a])

  private let code: UInt32

  init(_ id: some Hashable) {
    let hash = "\(id)".utf8.reduce(0x811c_9dc5 as UInt32) { ($0 ^ UInt32($1)) &* 0x100_0193 }
    code = ((hash ^ hash >> 14) & 0x3f_3f3f) + 0x30_3030
  }

  private init(bytes: ArraySlice<UInt8>) { code = bytes.reduce(0) { $0 << 8 | UInt32($1) } }

  static func < (left: Self, right: Self) -> Bool { left.code < right.code }

  static func text(of hints: [EditHint]) -> String {
    String(
      decoding: hints.flatMap { hint in [16, 8, 0].map { UInt8(truncatingIfNeeded: hint.code >> $0) } },
      as: UTF8.self)
  }

  static func hints(in text: Substring) -> [EditHint] {
    let bytes = Array(text.utf8)
    return stride(from: 0, to: bytes.count - 2, by: 3).map { EditHint(bytes: bytes[$0..<$0 + 3]) }
  }
}
