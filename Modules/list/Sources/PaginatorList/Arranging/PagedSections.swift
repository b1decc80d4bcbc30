import Foundation

/// A snapshot's items, in their order, with a section for each run of one key. Keep one, and give it each snapshot.
///
/// A section can span pages. The first update inserts every section. Update inside a table's batch, or update
/// a copy and swap it in there. With placeholders, sections cover the loaded items and not the slots.
public struct PagedSections<Item: Sendable, ID: Hashable & Sendable, Key: Hashable & Sendable>:
  RandomAccessCollection, Sendable
{
  /// One section.
  public typealias Section = PagedSection<Item, ID, Key>

  private var key: @Sendable (Item) -> Key
  private var snapshot: PagedListSnapshot<Item, ID>?
  private var starts = Markers<Section.ID>()
  private var names = SectionNames<Item, ID, Key>()

  /// Creates sections that are empty until the first update. If `key` depends on more than the item, such as
  /// today's date, call ``regroup(by:)`` when that changes.
  public init(by key: @escaping @Sendable (Item) -> Key) { self.key = key }

  /// Zero.
  public var startIndex: Int { 0 }
  /// The number of sections.
  public var endIndex: Int { starts.count }

  /// The section at `index`, which as with any collection must be valid.
  public subscript(index: Int) -> Section {
    let range = starts.places[index]..<start(of: index + 1)
    return Section(
      id: starts.values[index], items: .init(all: snapshot?.items ?? PagedItems(tree: nil), range: range),
      allGaps: snapshot?.gaps ?? [])
  }

  /// The section and row of the snapshot's item at `index`, or nil if there is none.
  public func indexPath(ofItemAt index: Int) -> IndexPath? {
    guard snapshot?.items.indices.contains(index) == true else { return nil }
    let section = starts.places.count(below: index + 1) - 1
    return [section, index - starts.places[section]]
  }

  /// Takes a later snapshot, and gives the changes to these sections. It asks only for the keys of items that have
  /// changed, and of their neighbours. A row is reloaded if its item was edited or loaded anew.
  @discardableResult
  public mutating func update(to snapshot: PagedListSnapshot<Item, ID>) -> PagedSectionChanges {
    update(to: snapshot, along: RowShift(from: self.snapshot, to: snapshot)) { _, _ in false }
  }

  /// Takes a later snapshot, and gives the changes to these sections. It asks only for the keys of items that have
  /// changed, and of their neighbours. A row is reloaded only if its value differs.
  @discardableResult
  public mutating func update(to snapshot: PagedListSnapshot<Item, ID>) -> PagedSectionChanges
  where Item: Equatable {
    update(to: snapshot, along: RowShift(from: self.snapshot, to: snapshot), areEqual: ==)
  }

  /// Asks for every item's key anew, as when "Today" has become "Yesterday", and gives the changes.
  ///
  /// - Parameter key: The way to group from now on. Nil keeps the present one.
  @discardableResult
  public mutating func regroup(by key: (@Sendable (Item) -> Key)? = nil) -> PagedSectionChanges {
    self.key = key ?? self.key
    guard let snapshot else { return PagedSectionChanges() }
    return update(to: snapshot, along: RowShift(revisiting: snapshot.items.count)) { _, _ in true }
  }

  private func start(of section: Int) -> Int {
    section < starts.count ? starts.places[section] : snapshot?.items.count ?? 0
  }

  private func span(of sections: Range<Int>) -> SectionSpan {
    SectionSpan(first: sections.lowerBound, bounds: (sections.lowerBound...sections.upperBound).map(start))
  }

  private mutating func update(
    to new: PagedListSnapshot<Item, ID>, along shift: RowShift, areEqual: (Item, Item) -> Bool
  )
    -> PagedSectionChanges
  {
    let old = snapshot
    guard let first = shift.stretches.first, let last = shift.stretches.last else {
      snapshot = new
      return shift.changes.reloadsAll ? .reloadingAll : PagedSectionChanges()
    }
    // From the section of the row before the changes to that of the row after them.
    let lowest = Swift.max(starts.places.count(below: first.old.lowerBound) - 1, 0)
    let touched = lowest..<starts.places.count(below: last.old.upperBound + 1)
    let (oldSpan, oldIDs, oldCount) = (span(of: touched), Array(starts.values[touched]), starts.count)

    var lastKey: (place: Int, key: Key)?
    _ = starts.update(along: shift.stretches) { [key] place in
      guard place < new.items.count else { return nil }
      let before = lastKey?.place == place - 1 ? lastKey?.key : place > 0 ? key(new.items[place - 1]) : nil
      let own = key(new.items[place])
      lastKey = (place, own)
      return own == before ? nil : Section.ID(key: own)
    }
    snapshot = new

    let rebuilt = lowest..<touched.upperBound + starts.count - oldCount
    let keys = starts.values[rebuilt].map { $0.key }
    let match = SectionMatch(
      from: oldSpan, keys: oldIDs.map { $0.key }, to: span(of: rebuilt), keys: keys, shift: shift)
    starts.values.replaceSubrange(rebuilt, with: names.rename(keys, after: oldIDs, origins: match.origins))
    guard !shift.changes.reloadsAll else { return .reloadingAll }
    return match.changes { pair in old.map { areEqual($0.items[pair.from], new.items[pair.to]) } == true }
  }
}

/// Gives out the IDs of sections.
private struct SectionNames<Item: Sendable, ItemID: Hashable & Sendable, Key: Hashable & Sendable> {
  typealias ID = PagedSection<Item, ItemID, Key>.ID

  /// The keys that name a section with no number.
  private var plainKeys: Set<Key> = []
  private var lastSerial = 0

  /// `origins` has, for each new section, the index in `old` of the one that it continues.
  mutating func rename(_ keys: [Key], after old: [ID], origins: [Int?]) -> [ID] {
    let continued = Set(origins.compactMap { $0 })
    for (index, id) in old.enumerated() where id.serial == 0 && !continued.contains(index) {
      plainKeys.remove(id.key)
    }
    return zip(keys, origins).map { key, origin in
      if let origin { return old[origin] }
      if plainKeys.insert(key).inserted { return ID(key: key) }
      lastSerial += 1
      return ID(key: key, serial: lastSerial)
    }
  }
}
