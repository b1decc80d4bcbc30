import Foundation

/// An ``Embedding``, whatever its type of item.
protocol AnyEmbedding: AnyObject {
  /// Those that its links lead to.
  var targets: [any AnyEmbedding] { get }
  /// Its table's own values from before this date may lack an edit.
  var ownDoubtedUntil: Date { get }
  /// Whether its table remembers any edit.
  var hasEdits: Bool { get }
  /// Whether its table's store may have edits that are yet to be read.
  var hasUnreadEdits: Bool { get }

  /// Comes when any table of the family has gained a link.
  func relink()
  func hasRows(holding key: ItemKey) -> Bool
  func noteChange(of key: ItemKey, isInDoubt: Bool)
  /// Whether one of its own items among `keys` has been edited since `date`, in a way that nobody here knows.
  func doubtsAny(of keys: [ItemKey], since date: Date) -> Bool
  /// Calls `retry` once the saved edits of its own items among `keys` have been read. Returns false if they have been.
  func waitForSavedEdits(of keys: [ItemKey], then retry: @escaping @Sendable () -> Void) -> Bool
}

/// One table's part in having an item inside a row, such as a post's author, be an item like any other.
///
/// 1. A row keeps the copies that it came with. Each goes to its own table, as a value from that row's reply.
/// 2. When a row is shown, its copies give way to their tables' values. It is noted which items it holds, at any depth.
/// 3. When an item changes, only the rows that hold it are shown again.
/// 4. An edit of a row that changes a copy in it is an edit of that item too.
///
/// This file has steps 2 and 3. It is guarded by the family's lock.
final class Embedding<Item: Sendable, ID: Hashable & Sendable> {
  /// Weak, since the family keeps this.
  weak var table: ItemTable<Item, ID>?
  private(set) var links: [any ItemLink<Item>] = []
  /// The links that can lead back to this type, as a post's quote does.
  private(set) var recursiveLinks: [any ItemLink<Item>] = []
  /// Whether rows hold items of this type.
  private(set) var isEmbedded = false
  /// The rows that are to be shown again in this event.
  var touchedRows: Set<ID> = []
  /// Those among them that are also to be asked for again.
  var doubtedRows: Set<ID> = []
  private var rowsHolding: [ItemKey: Set<ID>] = [:]

  func key(of id: ID) -> ItemKey { ItemKey(embedding: ObjectIdentifier(self), id: id) }

  /// Returns false if it has that link already.
  func add(_ link: any ItemLink<Item>) -> Bool {
    guard !links.contains(where: { $0.keyPath == link.keyPath }) else { return false }
    if links.isEmpty { table?.family.embeddings.append(self) }
    links.append(link)
    return true
  }

  // MARK: - Showing rows

  /// A row as it shows, with the newest values inside it.
  func shown(_ given: Item, id: ID) -> Item {
    guard !links.isEmpty, let table else { return given }
    let stack = table.pending[id].flatMap { $0.start == nil ? nil : $0 }
    var walk = EmbeddingWalk(for: .shown, copiesAsOf: dateOfCopies(in: id))
    // The closures of pending edits run here, and must not read the item that they are making.
    let item = table.changing {
      resolveItems(in: stack?.start ?? given, under: stack, key: key(of: id), &walk)
    }
    // A newer value of one item may have brought another into the row.
    if walk.doubted.contains(where: { rowsHolding[$0]?.contains(id) != true }) {
      touchedRows.insert(id)
      doubtedRows.insert(id)
    }
    for key in walk.met { rowsHolding[key, default: []].insert(id) }
    return item
  }

  /// An item with the newest committed values inside it, for an edit to start from.
  func committed(_ item: Item, id: ID) -> Item {
    guard !links.isEmpty else { return item }
    var walk = EmbeddingWalk(for: .committed, copiesAsOf: dateOfCopies(in: id))
    return resolveItems(in: item, key: key(of: id), &walk)
  }

  /// What takes the place of a copy. Nil if the item has been removed.
  func resolve(copy: Item, _ walk: inout EmbeddingWalk) -> Item? {
    guard let table else { return copy }
    let id = table.values.currentID(of: table.identify(copy), since: .distantPast)
    let key = key(of: id)
    walk.met.append(key)
    if let edit = table.values.edit(of: id, after: .distantPast), edit.version.isInDoubt {
      // The row has been asked for since the edit, and its nesting stopped short of this. So no renewal would ever mend it.
      let isNested = walk.isBeyondRow && walk.path.contains { $0.embedding == key.embedding }
      if isNested, edit.version.asOf == edit.editedAt, edit.version.asOf < walk.rowAsOf { return nil }
      walk.doubted.append(key)
    }
    let known = walk.values == .asGiven ? nil : table.values[id]?.version
    let stack = walk.values == .shown ? table.pending[id] : nil
    guard known?.isRemoved != true, stack?.isRemoved != true else { return nil }

    var item = stack?.start ?? known?.item ?? copy
    // This row's reply is the later, and has nothing here. Whether that is so or it was cut off, the row goes no deeper.
    if known?.asOf ?? .distantPast <= walk.copiesAsOf {
      for link in recursiveLinks where link.isEmpty(in: copy) { link.copyItems(from: copy, to: &item) }
    }
    let (outerDate, wasBeyondRow) = (walk.copiesAsOf, walk.isBeyondRow)
    defer {
      walk.copiesAsOf = outerDate
      walk.isBeyondRow = wasBeyondRow
    }
    let holdsOtherItems = links.contains { !$0.hasSameIDs(in: item, and: copy) }
    if holdsOtherItems, walk.spendReshaping(on: key) {
      walk.copiesAsOf = dateOfCopies(in: id)
      walk.isBeyondRow = true
    } else {
      // Going down the copy's own items, the walk ends.
      for link in links { link.copyItems(from: copy, to: &item) }
    }
    return resolveItems(in: item, under: stack, key: key, &walk)
  }

  /// When the copies in an item's value were asked for. An edit leaves them as they were, at a date that nobody knows.
  private func dateOfCopies(in id: ID) -> Date {
    guard let entry = table?.values[id], entry.editedAt != entry.version.asOf else { return .distantPast }
    return entry.version.asOf
  }

  /// The item's pending updates come after its items have been resolved, since one may change those. Any that they add, such
  /// as a reply that is being sent, are resolved in their turn.
  private func resolveItems(
    in given: Item, under stack: PendingStack<Item, ID>? = nil, key: ItemKey, _ walk: inout EmbeddingWalk
  ) -> Item {
    let isInsideItself = walk.path.contains(key)
    walk.path.append(key)
    defer { walk.path.removeLast() }
    var item = given
    for link in links { link.resolve(in: &item, exceptThoseIn: nil, &walk) }
    guard var updated = stack?.updating(item) else { return item }
    guard !isInsideItself else { return updated }
    for link in links { link.resolve(in: &updated, exceptThoseIn: item, &walk) }
    return updated
  }

  // MARK: - Changes

  /// Has the rows that hold an item of this table shown again.
  func announceChange(of id: ID, isInDoubt: Bool) {
    for holder in table?.family.embeddings ?? [] { holder.noteChange(of: key(of: id), isInDoubt: isInDoubt) }
  }

  func isHeldByAnyRow(_ id: ID) -> Bool {
    isEmbedded && table?.family.embeddings.contains { $0.hasRows(holding: key(of: id)) } == true
  }

  func keepRows(where isInUse: (ID) -> Bool) {
    rowsHolding = rowsHolding.mapValues { $0.filter(isInUse) }.filter { !$0.value.isEmpty }
  }

  // MARK: - Pages

  /// Rows from before this date may lack an edit of an item that they hold.
  var doubtedUntil: Date {
    links.isEmpty ? .distantPast : reachable.map(\.ownDoubtedUntil).max() ?? .distantPast
  }

  /// Whether rows from `date` hold an item that has changed since, in a way that nobody here knows.
  func doubts(_ rows: @autoclosure () -> [Item], from date: Date) -> Bool {
    let edited = reachable.filter(\.hasEdits)
    guard !edited.isEmpty else { return false }
    let keys = keys(in: rows(), from: date)
    return edited.contains { $0.doubtsAny(of: keys, since: date) }
  }

  /// Calls `retry` once the saved edits of the items inside some rows have been read. Returns false if they have been.
  func waitForSavedEdits(inside rows: [Item], then retry: @escaping @Sendable () -> Void) -> Bool {
    let unread = reachable.filter(\.hasUnreadEdits)
    guard !unread.isEmpty else { return false }
    let keys = keys(in: rows, from: .distantPast)
    return unread.contains { $0.waitForSavedEdits(of: keys, then: retry) }
  }

  private func keys(in rows: [Item], from date: Date) -> [ItemKey] {
    guard let table else { return [] }
    // Both, since the rows' own copies may yet change what the table says that an item holds.
    return [EmbeddingWalk.Values.asGiven, .committed].flatMap { values in
      rows.flatMap { row in
        var walk = EmbeddingWalk(for: values, copiesAsOf: date)
        _ = resolveItems(in: row, key: key(of: table.identify(row)), &walk)
        return walk.met
      }
    }
  }

  private func ownIDs(among keys: [ItemKey]) -> [ID] {
    keys.filter { $0.embedding == ObjectIdentifier(self) }.compactMap { $0.id.base as? ID }
  }
}

extension Embedding: AnyEmbedding {
  var targets: [any AnyEmbedding] { links.compactMap { $0.target } }
  var ownDoubtedUntil: Date { table?.ownDoubtedUntil ?? .distantPast }
  var hasEdits: Bool { table?.values.hasEdits == true }
  var hasUnreadEdits: Bool { table?.log?.isWhollyRead == false }

  func relink() {
    recursiveLinks = links.filter { $0.target?.reachable.contains { $0 === self } == true }
    isEmbedded = table?.family.embeddings.flatMap(\.targets).contains { $0 === self } == true
    if !links.isEmpty { table?.showEveryRowAnew() }
  }

  func hasRows(holding key: ItemKey) -> Bool { rowsHolding[key] != nil }

  func noteChange(of key: ItemKey, isInDoubt: Bool) {
    guard let rows = rowsHolding[key], let table else { return }
    touchedRows.formUnion(rows)
    if isInDoubt { doubtedRows.formUnion(rows) }
    table.family.involve(table)
  }

  func doubtsAny(of keys: [ItemKey], since date: Date) -> Bool {
    ownIDs(among: keys).contains { table?.values.edit(of: $0, after: date)?.version.isInDoubt == true }
  }

  func waitForSavedEdits(of keys: [ItemKey], then retry: @escaping @Sendable () -> Void) -> Bool {
    guard let log = table?.log else { return false }
    if log.wait(for: ownIDs(among: keys), then: retry) { return true }
    log.readRest()
    return false
  }
}

extension AnyEmbedding {
  /// Those that its links lead to, at any depth.
  fileprivate var reachable: [any AnyEmbedding] {
    var found: [any AnyEmbedding] = []
    var next = targets
    while let embedding = next.popLast() {
      guard !found.contains(where: { $0 === embedding }) else { continue }
      found.append(embedding)
      next += embedding.targets
    }
    return found
  }
}
