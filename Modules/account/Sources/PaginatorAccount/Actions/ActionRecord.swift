import Foundation
@_spi(Siblings) import PaginatorCore

/// An action's file. Apps have this form on disk, so its names stay.
struct ActionRecord: Codable, Sendable {
  /// An earlier action's draft, and the ID that the server has given it.
  struct SentDraft: Codable, Sendable {
    let draft: ItemName
    let id: String
  }

  struct Refusal: Codable, Sendable {
    let code: String
    let reason: String?
    /// It refers to a draft that has been discarded.
    var isFinal = false
  }

  private struct Version: Decodable { let version: Int }

  private static var currentVersion: Int { 1 }

  private var version = currentVersion
  let type: String
  /// Seconds since 2001.
  let date: Date
  /// The action as it was given, in JSON.
  let action: String
  /// Every item that its edits name. With these, it keeps its place among related actions while it has no handler.
  var items: [ItemName] = []
  var drafts: [ItemName] = []
  var sentDrafts: [SentDraft] = []
  var refusal: Refusal?
  /// Its place, if a retry has put it later than its file's number.
  var turn: Int32?

  init(of action: some PagedAction, at date: Date) throws {
    type = Swift.type(of: action).savedName
    self.date = date
    self.action = try jsonText(of: action)
  }

  init(reading data: Data) throws {
    let version = try JSONDecoder().decode(Version.self, from: data).version
    guard version == Self.currentVersion else {
      throw PaginatorError(
        .storeFailed, reason: "the action is in format \(version), which this release cannot read")
    }
    self = try JSONDecoder().decode(Self.self, from: data)
  }

  var data: Data { get throws { try sortedJSON(of: self) } }

  /// An item's name by now, if it was a draft.
  func currentName(of item: ItemName) -> ItemName { sentDrafts.first { $0.draft == item }?.name ?? item }

  mutating func note(_ sent: SentDraft) {
    sentDrafts.append(sent)
    items = items.map { $0 == sent.draft ? sent.name : $0 }
  }
}

extension ActionRecord.SentDraft {
  var name: ItemName { ItemName(type: draft.type, id: id) }
}

/// Names an item of any type, in a form that can be saved.
struct ItemName: Codable, Hashable, Sendable {
  /// In JSON.
  let id: String
  let type: String

  init(type: String, id: String) {
    self.type = type
    self.id = id
  }

  /// An ID that cannot be encoded makes its action fail to encode too.
  init<Item: Identifiable>(_ type: Item.Type, _ id: Item.ID) where Item.ID: Encodable {
    self.init(type: FeedIdentity.name(of: type), id: (try? jsonText(of: id)) ?? "null")
  }
}

/// The name of an action's file, which gives its place and key even if the file cannot be read.
struct ActionFileName: Hashable, Sendable, LosslessStringConvertible {
  let number: Int32
  let key: UUID

  init(number: Int32) {
    self.number = number
    key = UUID()
  }

  init?(_ name: String) {
    let parts = name.split(separator: ".")
    guard parts.count == 3, let number = Int32(parts[0]), let key = UUID(uuidString: String(parts[1])) else {
      return nil
    }
    self.number = number
    self.key = key
    guard description == name else { return nil }
  }

  var description: String { "\(number).\(key.uuidString).json" }
}

private func jsonText(of value: some Encodable) throws -> String {
  String(decoding: try sortedJSON(of: value), as: UTF8.self)
}
