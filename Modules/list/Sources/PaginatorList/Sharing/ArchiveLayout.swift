import Foundation
import PaginatorAsync

/// Which page of a store holds each record, and which pages are to be written. docs/store-format.md specifies them.
///
/// A record stays on its shelf for life, so an edit writes one small page. The index names the shelves, which shows
/// when a store has lost one, and says how far edits have been forgotten.
struct ArchiveLayout<Item: Sendable, ID: Hashable & Sendable> {
  typealias Record = SharedItems<Item, ID>.Record
  typealias Page = PaginatorPage<Record>

  struct Index: Equatable {
    var shelves: Set<String>
    var forgottenUntil: Date
  }

  static var indexKey: String { "paginator.edits" }
  static var shelfSize: Int { 16 }

  private var shelves: [String: [ID: Record]] = [:]
  private var shelfOfRecord: [ID: String] = [:]
  private var roomyShelves: Set<String> = []
  private var unsavedShelves: [String] = []
  private var savedIndex: Index?
  var forgottenUntil = Date.distantPast
  /// A store may keep the page that was requested later, so dates never fall, even if the clock does.
  private var latestDate = Date.distantPast

  static func id(_ key: String) -> PageID { PageID(key: key, pageSize: shelfSize) }

  static func isShelf(_ key: String) -> Bool { key.hasPrefix(indexKey + "/") }

  var hasUnsavedRecords: Bool { !unsavedShelves.isEmpty }

  func has(shelf key: String) -> Bool { shelves[key] != nil || unsavedShelves.contains(key) }

  /// Gives nil for a page that is no index.
  mutating func adopt(index page: Page) -> Index? {
    latestDate = max(latestDate, page.requestedAt)
    guard let names = page.metadata["shelves"],
      let time = page.metadata["forgottenUntil"].flatMap(Double.init),
      time.isFinite
    else { return nil }
    savedIndex = Index(
      shelves: Set(names.split(separator: " ").map(String.init)),
      forgottenUntil: Date(timeIntervalSinceReferenceDate: time))
    return savedIndex
  }

  mutating func adopt(shelf page: Page, key: String) {
    latestDate = max(latestDate, page.requestedAt)
    shelves[key] = [:]
    for record in page.content {
      if shelfOfRecord[record.id] == nil { place(record, on: key) } else { markUnsaved(key) }
    }
    if shelves[key]?.isEmpty == true { discard(shelf: key) }
  }

  mutating func discard(shelf key: String) {
    shelves[key] = nil
    roomyShelves.remove(key)
    markUnsaved(key)
  }

  /// With nil, the record is deleted.
  mutating func set(_ record: Record?, for id: ID) {
    guard let record else {
      guard let key = shelfOfRecord.removeValue(forKey: id) else { return }
      shelves[key]?[id] = nil
      roomyShelves.insert(key)
      return shelves[key]?.isEmpty == true ? discard(shelf: key) : markUnsaved(key)
    }
    let key =
      shelfOfRecord[id] ?? roomyShelves.min() ?? Self.indexKey + "/"
      + String(UInt64.random(in: 0 ... .max), radix: 36)
    place(record, on: key)
    markUnsaved(key)
  }

  mutating func markUnsaved(_ key: String) {
    if key == Self.indexKey {
      savedIndex = nil
    } else if !unsavedShelves.contains(key) {
      unsavedShelves.append(key)
    }
  }

  /// The pages to write, and with nil to delete. The index goes first: whatever then fails to follow, a later
  /// launch finds a shelf missing or a record too many, and never an edit silently gone.
  mutating func takeUnsaved(now: Date) -> [(key: String, page: Page?)] {
    latestDate = max(latestDate, now)
    let index = Index(shelves: Set(shelves.keys), forgottenUntil: forgottenUntil)
    let metadata = [
      "shelves": index.shelves.sorted().joined(separator: " "),
      "forgottenUntil": "\(forgottenUntil.timeIntervalSinceReferenceDate)",
    ]
    defer { (savedIndex, unsavedShelves) = (index, []) }
    return (index == savedIndex ? [] : [(Self.indexKey, page(Self.indexKey, [], metadata))])
      + unsavedShelves.map { key in (key, shelves[key].map { page(key, Array($0.values), [:]) }) }
  }

  private mutating func place(_ record: Record, on key: String) {
    shelfOfRecord[record.id] = key
    shelves[key, default: [:]][record.id] = record
    if shelves[key]?.count ?? 0 < Self.shelfSize {
      roomyShelves.insert(key)
    } else {
      roomyShelves.remove(key)
    }
  }

  private func page(_ key: String, _ records: [Record], _ metadata: [String: String]) -> Page {
    Page(content: records, key: key, metadata: metadata).with { $0.requestedAt = latestDate }
  }
}
