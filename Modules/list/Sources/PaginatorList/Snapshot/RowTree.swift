/// A row as a snapshot shows it.
struct ShownRow<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  let id: ID
  let item: Item
  /// Differs between two snapshots of a list if the item may have changed.
  let version: Int
}

/// The visible rows, as an immutable binary trie over the labels of chunks, with a chunk's rows in each leaf.
///
/// Changing a chunk copies only its path, so snapshots share everything else, and comparing two of them
/// skips whatever they share.
final class RowTree<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  typealias Rows = [ShownRow<Item, ID>]

  /// The lowest and highest label below this node.
  let labels: ClosedRange<Int64>
  let rowCount: Int
  let leafCount: Int
  /// Empty in a branch, and never in a leaf.
  let rows: Rows
  let children: (left: RowTree, right: RowTree)?

  private init(label: Int64, rows: Rows) {
    labels = label...label
    rowCount = rows.count
    leafCount = 1
    self.rows = rows
    children = nil
  }

  private init(_ left: RowTree, _ right: RowTree) {
    labels = left.labels.lowerBound...right.labels.upperBound
    rowCount = left.rowCount + right.rowCount
    leafCount = left.leafCount + right.leafCount
    rows = []
    children = (left, right)
  }

  /// `tree` with `rows` as the rows of `label`.
  static func setting(_ rows: Rows, at label: Int64, in tree: RowTree?) -> RowTree? {
    let leaf = { rows.isEmpty ? nil : RowTree(label: label, rows: rows) }
    guard let tree, tree.labels != label...label else { return leaf() }
    let low = tree.labels.lowerBound
    guard let (left, right) = tree.children, sharedBits(label, low) >= sharedBits(tree.labels.upperBound, low)
    else {
      return label < low ? joining(leaf(), tree) : joining(tree, leaf())
    }
    return sharedBits(label, low) > sharedBits(tree.labels.upperBound, low)
      ? joining(setting(rows, at: label, in: left), right)
      : joining(left, setting(rows, at: label, in: right))
  }

  /// The row at `index`, which must be below `rowCount`.
  func row(at index: Int) -> ShownRow<Item, ID> {
    guard let (left, right) = children else { return rows[index] }
    return index < left.rowCount ? left.row(at: index) : right.row(at: index - left.rowCount)
  }

  /// The rows of `label`, and how many rows come before them.
  func place(of label: Int64) -> (rowsBefore: Int, rows: Rows) {
    if label > labels.upperBound { return (rowCount, []) }
    guard let (left, right) = children else { return (0, label == labels.lowerBound ? rows : []) }
    if label <= left.labels.upperBound { return left.place(of: label) }
    let place = right.place(of: label)
    return (left.rowCount + place.rowsBefore, place.rows)
  }

  private static func joining(_ left: RowTree?, _ right: RowTree?) -> RowTree? {
    guard let left, let right else { return left ?? right }
    return RowTree(left, right)
  }

  private static func sharedBits(_ first: Int64, _ second: Int64) -> Int {
    (first ^ second).leadingZeroBitCount
  }
}
