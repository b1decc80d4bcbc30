/// The visible rows at one moment, by their handles. Drafts are among them.
struct RowOrder: Equatable {
  /// Drafts and sent rows that lie beyond the timeline have labels beyond this, on either side.
  static var insertLabels: Int64 { .max / 2 }

  private(set) var tree: RowTree?

  var count: Int { tree?.rowCount ?? 0 }

  /// The indices of the visible rows, without those beyond the timeline.
  var pagedIndices: Range<Int> {
    guard let tree, !Self.isPaged(tree) else { return 0..<count }
    return tree.place(of: -Self.insertLabels).rowsBefore..<tree.place(of: Self.insertLabels).rowsBefore
  }

  /// Whether nothing has changed from one to the other.
  static func == (left: Self, right: Self) -> Bool { left.tree === right.tree }

  /// Nil for a row that lies beyond the timeline.
  func row(at index: Int) -> RowHandle? { pagedIndices.contains(index) ? anyRow(at: index) : nil }

  func anyRow(at index: Int) -> RowHandle? {
    guard let tree, index >= 0, index < tree.rowCount else { return nil }
    return tree.withLeaf(holding: index) { $0.mark(at: $1).handle }
  }

  func index(of row: RowHandle, label: Int64) -> Int? {
    guard let place = tree?.place(of: label) else { return nil }
    return place.leaf?.index(of: row).map { place.rowsBefore + $0 }
  }

  /// The indices of one part's visible rows.
  func indices(ofLabel label: Int64) -> Range<Int> {
    guard let place = tree?.place(of: label) else { return 0..<0 }
    return place.rowsBefore..<place.rowsBefore + (place.leaf?.rowCount ?? 0)
  }

  /// Gives how many rows were there. Rows that look as they did keep their leaf, so that no snapshot is
  /// published for nothing.
  @discardableResult
  mutating func set(_ leaf: RowTree?, at label: Int64) -> Int {
    let old = tree?.place(of: label).leaf
    let isSame = if let old, let leaf { old.looksLike(leaf) } else { old === leaf }
    if !isSame { tree = RowTree.setting(leaf, at: label, in: tree) }
    return old?.rowCount ?? 0
  }

  private static func isPaged(_ tree: RowTree) -> Bool {
    tree.labels.lowerBound > -insertLabels && tree.labels.upperBound < insertLabels
  }
}
