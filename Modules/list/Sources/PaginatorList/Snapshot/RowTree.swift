/// The visible rows, as a binary trie over the labels of a timeline's parts, with a part's rows in each leaf.
/// No node ever changes, which makes it `Sendable`.
///
/// Changing a part copies only its path, so snapshots share everything else, and comparing two of them
/// skips whatever they share. Only a ``RowLeaf`` knows its items, so the rest needs no generic code.
@usableFromInline
class RowTree: @unchecked Sendable {
  struct Mark: Equatable {
    let handle: RowHandle
    let version: Int
  }

  /// Both are nil in a leaf, and neither in a branch.
  @usableFromInline final let left: RowTree?
  @usableFromInline final let right: RowTree?
  /// The rows under `left`. It is zero only in a leaf.
  @usableFromInline final let leftCount: Int
  /// Never zero.
  @usableFromInline final let rowCount: Int
  /// Those of a leaf's rows, hidden ones too.
  final let marks: [Mark]
  /// Where the visible rows are among those, or nil if all are. A new filter thus copies no item.
  @usableFromInline final let offsets: [Int]?
  /// The lowest and highest label below this node.
  final let labels: ClosedRange<Int64>

  init(marks: [Mark], showing offsets: [Int]?, at label: Int64) {
    left = nil
    right = nil
    leftCount = 0
    rowCount = offsets?.count ?? marks.count
    self.marks = marks
    self.offsets = offsets
    labels = label...label
  }

  private init(_ left: RowTree, _ right: RowTree) {
    self.left = left
    self.right = right
    leftCount = left.rowCount
    rowCount = left.rowCount + right.rowCount
    marks = []
    offsets = nil
    labels = left.labels.lowerBound...right.labels.upperBound
  }

  /// `tree` with `leaf` as that of `label`.
  static func setting(_ leaf: RowTree?, at label: Int64, in tree: RowTree?) -> RowTree? {
    guard let tree, tree.labels != label...label else { return leaf }
    let low = tree.labels.lowerBound
    guard let left = tree.left, let right = tree.right,
      sharedBits(label, low) >= sharedBits(tree.labels.upperBound, low)
    else {
      return label < low ? branch(leaf, tree) : branch(tree, leaf)
    }
    return sharedBits(label, low) > sharedBits(tree.labels.upperBound, low)
      ? branch(setting(leaf, at: label, in: left), right)
      : branch(left, setting(leaf, at: label, in: right))
  }

  /// Calls `body` with the leaf that has the row at `index`, and the row's index in that leaf.
  @inlinable @inline(__always)
  final func withLeaf<Value>(holding index: Int, _ body: (RowTree, Int) -> Value) -> Value {
    var index = index
    // `self` keeps every node alive. Counting references on the way down would take five times as long.
    defer { withExtendedLifetime(self) {} }
    var node = Unmanaged.passUnretained(self)
    while let child = node._withUnsafeGuaranteedRef({ $0.child(holding: &index) }) { node = child }
    return node._withUnsafeGuaranteedRef { body($0, index) }
  }

  /// Nil for a leaf. `index` becomes the row's index in that child.
  @inlinable @inline(__always)
  final func child(holding index: inout Int) -> Unmanaged<RowTree>? {
    guard leftCount > 0 else { return nil }
    if index < leftCount { return .passUnretained(left.unsafelyUnwrapped) }
    index -= leftCount
    return .passUnretained(right.unsafelyUnwrapped)
  }

  /// The leaf of `label`, if it has one, and how many rows come before that place.
  final func place(of label: Int64) -> (rowsBefore: Int, leaf: RowTree?) {
    guard label <= labels.upperBound else { return (rowCount, nil) }
    unowned(unsafe) var node = self
    defer { withExtendedLifetime(self) {} }
    var rowsBefore = 0
    while node.leftCount > 0 {
      if label <= node.left.unsafelyUnwrapped.labels.upperBound {
        node = node.left.unsafelyUnwrapped
      } else {
        rowsBefore += node.leftCount
        node = node.right.unsafelyUnwrapped
      }
    }
    return (rowsBefore, label == node.labels.lowerBound ? node : nil)
  }

  /// This node's parts in the two halves of a range that holds its labels. The range's first differing bit
  /// halves it.
  final func halves(of range: ClosedRange<Int64>) -> (lower: RowTree?, upper: RowTree?) {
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
