import Foundation
import PaginatorAsync

/// How edits become the items and metadata of a record, in a store of `Stored`. docs/store-format.md specifies it.
struct ShelfFormat<Stored: Sendable, Item: Sendable, ID: Hashable & Sendable>: Sendable {
  typealias Edit = SavedEdit<Item, ID>

  /// Nil if the store holds no pages, but only the edits of shared items.
  let identify: (@Sendable (Stored) -> ID)?
  let pack: @Sendable ([Edit]) -> (content: [Stored], metadata: [String: String])
  /// `isWhole` is false if an edit could not be made out.
  let unpack: @Sendable (PaginatorPage<Stored>) -> (edits: [Edit], isWhole: Bool)
}

extension ShelfFormat where Stored == SharedItems<Item, ID>.Record {
  static var shared: Self {
    Self(identify: nil) { edits in
      (edits.compactMap { if case .value(let record) = $0.content { record } else { nil } }, [:])
    } unpack: { page in
      (page.content.map { Edit(.value($0)) }, true)
    }
  }
}

extension ShelfFormat where Stored == Item {
  /// The record's items are the values, and its metadata says what the edits did with them.
  static func feed(identify: @escaping @Sendable (Item) -> ID) -> Self {
    Self(identify: identify) { edits in
      var shelf = FeedShelf(items: [], identify: identify)
      let lines = edits.map { shelf.line(for: $0) }
      let text = (try? JSONEncoder().encode(lines)).map { String(decoding: $0, as: UTF8.self) }
      return (shelf.items, ["edits": text ?? ""])
    } unpack: { page in
      let shelf = FeedShelf(items: page.content, identify: identify)
      let lines = try? JSONDecoder().decode([EditLine].self, from: Data((page.metadata["edits"] ?? "").utf8))
      let edits = lines?.compactMap(shelf.edit) ?? []
      return (edits, edits.count == lines?.count)
    }
  }
}

/// One edit in a feed's store. Apps have this form on disk, so its names stay. A new field must be optional.
private struct EditLine: Codable {
  /// An ID as JSON, or the index of an item that has it.
  struct Name: Codable {
    var json: String?
    var item: Int?
  }

  struct Place: Codable {
    var isMove: Bool
    /// Nil for a dismissal.
    var isForward: Bool?
    var neighbour: Name?
    var edge: FeedEdge.Marks?
  }

  var id: Name
  /// The index of the value, if there is one.
  var value: Int?
  var successor: Name?
  var place: Place?
  var edited: TimeInterval
  var asOf: TimeInterval
  var isInDoubt: Bool
}

/// The items of one record in a feed's store, to which its lines refer.
private struct FeedShelf<Item: Sendable, ID: Hashable & Sendable> {
  var items: [Item]
  let identify: (Item) -> ID

  mutating func line(for edit: SavedEdit<Item, ID>) -> EditLine {
    switch edit.content {
    case .value(let record):
      var line = line(record.id, record.version, at: record.editedAt, edit.witnesses)
      line.successor = record.successor.map { name($0, edit.witnesses) }
      return line
    case .place(let placement):
      var line = line(placement.id, placement.version, at: placement.date, edit.witnesses)
      line.place = EditLine.Place(isMove: placement.isMove)
      switch placement.target {
      case .beside(let neighbour, let side)?:
        line.place?.neighbour = name(neighbour, edit.witnesses)
        line.place?.isForward = side == .forward
      case .edge(let edge)?:
        line.place?.edge = edge.marks
        line.place?.isForward = edge.direction == .forward
      case nil: break
      }
      return line
    }
  }

  /// Nil if the line is damaged, or names a row by an ID that could not be saved.
  func edit(from line: EditLine) -> SavedEdit<Item, ID>? {
    let (value, successor) = (line.value.flatMap(item), line.successor.flatMap(id))
    guard let id = id(line.id), (value == nil) == (line.value == nil),
      (successor == nil) == (line.successor == nil)
    else { return nil }
    let asOf = Date(timeIntervalSinceReferenceDate: line.asOf)
    let version = ItemVersion(item: value, asOf: asOf, isInDoubt: line.isInDoubt)
    let date = Date(timeIntervalSinceReferenceDate: line.edited)
    let witnesses = [line.id, line.successor, line.place?.neighbour].compactMap { $0?.item.flatMap(item) }
    guard let place = line.place else {
      return SavedEdit(
        .value(.init(id: id, version, editedAt: date, successor: successor)), witnesses: witnesses)
    }
    var target: InsertionTarget<ID>?
    if let side: PageDirection = place.isForward.map({ $0 ? .forward : .backward }) {
      let beside = place.neighbour.flatMap(self.id).map { InsertionTarget.beside($0, side) }
      target = beside ?? place.edge.map { .edge(FeedEdge(direction: side, marks: $0)) }
      guard target != nil else { return nil }
    }
    let placement = Placement(id: id, version: version, date: date, target: target, isMove: place.isMove)
    return SavedEdit(.place(placement), witnesses: witnesses)
  }

  private mutating func line(_ id: ID, _ version: ItemVersion<Item>, at date: Date, _ witnesses: [Item])
    -> EditLine
  {
    let value = version.item.map { add($0) }
    return EditLine(
      id: value == nil ? name(id, witnesses) : EditLine.Name(item: value), value: value,
      edited: date.timeIntervalSinceReferenceDate, asOf: version.asOf.timeIntervalSinceReferenceDate,
      isInDoubt: version.isInDoubt)
  }

  private mutating func add(_ item: Item) -> Int {
    items.append(item)
    return items.count - 1
  }

  private mutating func name(_ id: ID, _ witnesses: [Item]) -> EditLine.Name {
    if let codable = id as? any Codable, let json = try? JSONEncoder().encode(codable) {
      return EditLine.Name(json: String(decoding: json, as: UTF8.self))
    }
    return EditLine.Name(item: witnesses.first { identify($0) == id }.map { add($0) })
  }

  private func item(at index: Int) -> Item? { items.indices.contains(index) ? items[index] : nil }

  private func id(_ name: EditLine.Name) -> ID? {
    guard let json = name.json, let type = ID.self as? any Decodable.Type else {
      return name.item.flatMap(item).map(identify)
    }
    return (try? JSONDecoder().decode(type, from: Data(json.utf8))) as? ID
  }
}
