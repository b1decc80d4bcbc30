/// The visible rows, as an immutable binary trie over the labels of a timeline's parts, with a part's rows in
/// each leaf.
///
/// Changing a part copies only its path, so snapshots share everything else, and comparing two of them
/// skips whatever they share.
@usableFromInline
final class RowTree<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  @usableFromInline typealias Rows = ShownRows<Item, ID>

  /// Both are nil in a leaf, and neither in a branch.
  @usableFromInline let left: RowTree?
  @usableFromInline let right: RowTree?
  /// The rows under `left`. It is zero only in a leaf.
  @usableFromInline let leftCount: Int
  @usableFromInline let rowCount: Int
  /// Empty in a branch, and never in a leaf.
  @usableFromInline let rows: Rows
  /// The lowest and highest label below this node.
  let labels: ClosedRange<Int64>

  private init(label: Int64, rows: Rows) {
    (left, right, leftCount) = (nil, nil, 0)
    rowCount = rows.count
    self.rows = rows
    labels = label...label
  }

  private init(_ left: RowTree, _ right: RowTree) {
    (self.left, self.right, leftCount) = (left, right, left.rowCount)
    rowCount = left.rowCount + right.rowCount
    rows = Rows()
    labels = left.labels.lowerBound...right.labels.upperBound
  }

  /// `tree` with `rows` as the rows of `label`.
  static func setting(_ rows: Rows, at label: Int64, in tree: RowTree?) -> RowTree? {
    let leaf = { rows.count == 0 ? nil : RowTree(label: label, rows: rows) }
    guard let tree, tree.labels != label...label else { return leaf() }
    let low = tree.labels.lowerBound
    guard let left = tree.left, let right = tree.right,
      sharedBits(label, low) >= sharedBits(tree.labels.upperBound, low)
    else {
      return label < low ? branch(leaf(), tree) : branch(tree, leaf())
    }
    return sharedBits(label, low) > sharedBits(tree.labels.upperBound, low)
      ? branch(setting(rows, at: label, in: left), right)
      : branch(left, setting(rows, at: label, in: right))
  }

  /// The leaf with the row at `index`, which becomes the row's index in that leaf.
  @inlinable @inline(__always)
  func leaf(holding index: inout Int) -> RowTree {
    // `self` keeps every node alive. Counting references on the way down would take five times as long.
    unowned(unsafe) var node = self
    defer { withExtendedLifetime(self as AnyObject) {} }
    while node.leftCount > 0 {
      if index < node.leftCount {
        node = node.left.unsafelyUnwrapped
      } else {
        index -= node.leftCount
        node = node.right.unsafelyUnwrapped
      }
    }
    return node
  }

  /// The rows of `label`, and how many rows come before them.
  func place(of label: Int64) -> (rowsBefore: Int, rows: Rows) {
    if label > labels.upperBound { return (rowCount, Rows()) }
    guard let left, let right else { return (0, label == labels.lowerBound ? rows : Rows()) }
    if label <= left.labels.upperBound { return left.place(of: label) }
    let place = right.place(of: label)
    return (leftCount + place.rowsBefore, place.rows)
  }

  /// This node's parts in the two halves of a range that holds its labels. The range's first differing bit
  /// halves it.
  func halves(of range: ClosedRange<Int64>) -> (lower: RowTree?, upper: RowTree?) {
    let bits = Self.sharedBits(range.lowerBound, range.upperBound)
    if Self.sharedBits(labels.lowerBound, labels.upperBound) == bits { return (left, right) }
    return Self.sharedBits(labels.lowerBound, range.lowerBound) > bits ? (self, nil) : (nil, self)
  }

  private static func branch(_ left: RowTree?, _ right: RowTree?) -> RowTree? {
    guard let left, let right else { return left ?? right }
    return RowTree(left, right)
  }

  private static func sharedBits(_ first: Int64, _ second: Int64) -> Int {
    (first ^ second).leadingZeroBitCount
  }
}
