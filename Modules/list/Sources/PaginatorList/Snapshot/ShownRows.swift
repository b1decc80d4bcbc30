/// A row as a snapshot shows it.
struct ShownRow<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  let id: ID
  let item: Item
  /// Differs between two snapshots of a list if the item may have changed.
  let version: Int
}

/// The visible rows of one part. Each field has its own array, so that reading items or IDs touches nothing
/// else.
@usableFromInline
struct ShownRows<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  private(set) var ids: [ID] = []
  @usableFromInline var items: [Item] = []
  private(set) var versions: [Int] = []
  private(set) var handles: [RowHandle] = []

  var count: Int { versions.count }

  subscript(index: Int) -> ShownRow<Item, ID> {
    ShownRow(id: ids[index], item: items[index], version: versions[index])
  }

  mutating func append(_ row: ShownRow<Item, ID>, handle: RowHandle) {
    ids.append(row.id)
    items.append(row.item)
    versions.append(row.version)
    handles.append(handle)
  }

  func looksLike(_ other: Self) -> Bool {
    versions == other.versions && handles == other.handles && ids == other.ids
  }

  /// How many rows at the start, and how many others at the end, are as in `other`.
  func sameEnds(as other: Self) -> (leading: Int, trailing: Int) {
    func isSame(_ index: Int, _ otherIndex: Int) -> Bool {
      versions[index] == other.versions[otherIndex] && ids[index] == other.ids[otherIndex]
    }
    var (leading, trailing) = (0, 0)
    let most = min(count, other.count)
    while leading < most, isSame(leading, leading) { leading += 1 }
    while leading + trailing < most, isSame(count - 1 - trailing, other.count - 1 - trailing) {
      trailing += 1
    }
    return (leading, trailing)
  }
}

extension ShownRows {
  init(capacity: Int) {
    ids.reserveCapacity(capacity)
    items.reserveCapacity(capacity)
    versions.reserveCapacity(capacity)
    handles.reserveCapacity(capacity)
  }

  /// Rows that no timeline has.
  init(_ rows: [ShownRow<Item, ID>]) {
    for row in rows { append(row, handle: .missing) }
  }
}
