/// A snapshot's items with separators between them, and a row for each gap. Keep one, and give it each snapshot.
///
/// A gap's row stands in the place of a separator, and is reloaded when its state changes. If you call
/// `itemDisappeared`, make that call and `itemAppeared` only for rows that have an `item`.
public struct PagedRows<Item: Sendable, ID: Hashable & Sendable, Separator: Equatable & Sendable>:
  RandomAccessCollection, Sendable
{
  /// One row.
  public typealias Row = PagedRow<Item, ID, Separator>

  private var separator: @Sendable (Item?, Item?) -> Separator?
  private var snapshot: PagedListSnapshot<Item, ID>?
  /// The rows that are not items.
  private var extras = Markers<Row>()

  /// Creates rows that are empty until the first update.
  ///
  /// `separator` gives what stands between two neighbours, if anything. With nil before, it is asked for the
  /// header, and with nil after for the footer, but only once the feed is known to end there. For an empty result
  /// both are nil. It is not asked across a gap. If it depends on more than the two items, such as today's date,
  /// call ``regroup(separator:)`` when that changes.
  public init(separator: @escaping @Sendable (_ before: Item?, _ after: Item?) -> Separator?) {
    self.separator = separator
  }

  /// Creates rows with gaps and no separators.
  public init() where Separator == Never { self.init { _, _ in nil } }

  /// Zero.
  public var startIndex: Int { 0 }
  /// The number of rows.
  public var endIndex: Int { (snapshot?.items.count ?? 0) + extras.count }

  /// The row at `index`, which as with any collection must be valid.
  public subscript(index: Int) -> Row {
    let items = snapshot?.items ?? PagedItems(tree: nil)
    let number = PaginatorList.firstIndex(below: extras.count) { extras.places[$0] + $0 >= index }
    guard number < extras.count, extras.places[number] + number == index else {
      let id = items.id(at: index - number)
      return Row(id: .item(id), item: items[index - number], itemID: id)
    }
    var row = extras.values[number]
    row.itemID = items.isEmpty ? nil : items.id(at: Swift.min(index - number, items.count - 1))
    return row
  }

  /// The index of the row that shows the snapshot's item at `index`.
  public func index(ofItemAt index: Int) -> Int { index &+ extras.places.count(below: index &+ 1) }

  /// Takes a later snapshot, and gives the changes to these rows. It looks only at items that have changed, and at
  /// their neighbours. An item's row is reloaded if the item was edited or loaded anew.
  @discardableResult
  public mutating func update(to snapshot: PagedListSnapshot<Item, ID>) -> PagedListChanges {
    update(to: snapshot, along: RowShift(from: self.snapshot, to: snapshot)) { _, _ in false }
  }

  /// Takes a later snapshot, and gives the changes to these rows. It looks only at items that have changed, and at
  /// their neighbours. An item's row is reloaded only if its value differs.
  @discardableResult
  public mutating func update(to snapshot: PagedListSnapshot<Item, ID>) -> PagedListChanges
  where Item: Equatable {
    update(to: snapshot, along: RowShift(from: self.snapshot, to: snapshot), areEqual: ==)
  }

  /// Asks for every separator anew, as when "Today" has become "Yesterday", and gives the changes.
  ///
  /// - Parameter separator: What is to stand between two neighbours from now on. Nil keeps the present closure.
  @discardableResult
  public mutating func regroup(separator: (@Sendable (_ before: Item?, _ after: Item?) -> Separator?)? = nil)
    -> PagedListChanges
  {
    self.separator = separator ?? self.separator
    guard let snapshot else { return PagedListChanges() }
    return update(to: snapshot, along: RowShift(revisiting: snapshot.items.count)) { _, _ in true }
  }

  private mutating func update(
    to new: PagedListSnapshot<Item, ID>, along shift: RowShift, areEqual: (Item, Item) -> Bool
  )
    -> PagedListChanges
  {
    let old = snapshot
    var changes = PagedListChanges()
    changes.deletes = shift.changes.deletes.map(index(ofItemAt:))
    changes.reloads = shift.reloads.filter { pair in
      old.map { !areEqual($0.items[pair.from], new.items[pair.to]) } == true
    }.map { index(ofItemAt: $0.from) }
    let origins = shift.changes.moves.map { index(ofItemAt: $0.from) }

    let gaps = Dictionary(new.gaps.map { ($0.index, $0) }) { first, _ in first }
    let stretches = shift.stretches(
      touchingOld: old?.places(thatDifferFrom: new) ?? [], new: new.places(thatDifferFrom: old))
    let update = extras.update(along: stretches) { [separator] place in
      gaps[place].map { Row(id: .init(kind: .gap($0.id)), gap: $0) }
        ?? Self.separatorRow(at: place, of: new, separator)
    }
    snapshot = new
    guard !shift.changes.reloadsAll else { return .reloadingAll }

    changes.inserts = shift.changes.inserts.map(index(ofItemAt:))
    changes.moves = zip(origins, shift.changes.moves).map { .init(from: $0, to: index(ofItemAt: $1.to)) }
    add(update, after: shift, to: &changes)
    return changes.withoutReloadsBesideMoves
  }

  private static func separatorRow(
    at place: Int, of snapshot: PagedListSnapshot<Item, ID>, _ separator: (Item?, Item?) -> Separator?
  ) -> Row? {
    let before = place > 0 ? snapshot.items[place - 1] : nil
    let after =
      place < snapshot.items.count ? (id: snapshot.items.id(at: place), item: snapshot.items[place]) : nil
    guard before != nil || snapshot.previous.isAtEnd, after != nil || snapshot.next.isAtEnd,
      let value = separator(before, after?.item)
    else { return nil }
    let kind: Row.ID.Kind = before == nil ? .header : after.map { .separator(before: $0.id) } ?? .footer
    return Row(id: .init(kind: kind), separator: value)
  }

  /// An extra row stays if it keeps its order with the items that stay, and with the other extras.
  private func add(_ update: Markers<Row>.Update, after shift: RowShift, to changes: inout PagedListChanges) {
    let added = Dictionary(update.added.map { (extras.values[$0].id, $0) }) { first, _ in first }
    let pairs = update.removed.compactMap { old in added[old.value.id].map { (old: old, new: $0) } }.filter {
      shift.stayingRows(beforeOld: $0.old.place) == shift.stayingRows(beforeNew: extras.places[$0.new])
    }
    let staying = longestRise(in: pairs) { $0.new < $1.new }
    let (stayingOld, stayingNew) = (Set(staying.map { $0.old.number }), Set(staying.map { $0.new }))
    changes.deletes += update.removed.filter { !stayingOld.contains($0.number) }.map { $0.place + $0.number }
    changes.inserts += update.added.filter { !stayingNew.contains($0) }.map { extras.places[$0] + $0 }
    changes.reloads += staying.filter { old, new in
      old.value.separator != extras.values[new].separator
        || old.value.gap?.state != extras.values[new].gap?.state
    }.map { $0.old.place + $0.old.number }
    changes.deletes.sort()
    changes.inserts.sort()
    changes.reloads.sort()
  }
}

extension PagedListSnapshot {
  /// The places between items whose row may change although the items beside them have not.
  fileprivate func places(thatDifferFrom other: Self?) -> [Int] {
    (previous.isAtEnd == other?.previous.isAtEnd ? [] : [0])
      + (next.isAtEnd == other?.next.isAtEnd ? [] : [items.count])
      + gaps.map { $0.index }.filter((0...items.count).contains)
  }
}
