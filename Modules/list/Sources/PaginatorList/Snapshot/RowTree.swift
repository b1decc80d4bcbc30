/// A row as a snapshot shows it.
struct ShownRow<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  let id: ID
  let item: Item
  /// Differs between two snapshots of a list if the item may have changed.
  let version: Int
}

/// The visible rows, as an immutable binary trie over page numbers with a page's rows in each leaf.
///
/// Changing a page copies only its path, so snapshots share everything else, and comparing two of them
/// skips whatever they share.
final class RowTree<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  typealias Rows = [ShownRow<Item, ID>]

  /// The lowest and highest page number below this node.
  let pages: ClosedRange<Int>
  let rowCount: Int
  let pageCount: Int
  /// Empty in a branch, and never in a leaf.
  let rows: Rows
  let children: (left: RowTree, right: RowTree)?

  private init(page: Int, rows: Rows) {
    pages = page...page
    rowCount = rows.count
    pageCount = 1
    self.rows = rows
    children = nil
  }

  private init(_ left: RowTree, _ right: RowTree) {
    pages = left.pages.lowerBound...right.pages.upperBound
    rowCount = left.rowCount + right.rowCount
    pageCount = left.pageCount + right.pageCount
    rows = []
    children = (left, right)
  }

  /// `tree` with `rows` as the rows of `page`.
  static func setting(_ rows: Rows, forPage page: Int, in tree: RowTree?) -> RowTree? {
    let leaf = { rows.isEmpty ? nil : RowTree(page: page, rows: rows) }
    guard let tree, tree.pages != page...page else { return leaf() }
    let low = tree.pages.lowerBound
    guard let (left, right) = tree.children, sharedBits(page, low) >= sharedBits(tree.pages.upperBound, low)
    else {
      return page < low ? joining(leaf(), tree) : joining(tree, leaf())
    }
    return sharedBits(page, low) > sharedBits(tree.pages.upperBound, low)
      ? joining(setting(rows, forPage: page, in: left), right)
      : joining(left, setting(rows, forPage: page, in: right))
  }

  /// The row at `index`, which must be below `rowCount`.
  func row(at index: Int) -> ShownRow<Item, ID> {
    guard let (left, right) = children else { return rows[index] }
    return index < left.rowCount ? left.row(at: index) : right.row(at: index - left.rowCount)
  }

  /// The rows of `page`, and how many rows and pages come before them.
  func place(ofPage page: Int) -> (rowsBefore: Int, pagesBefore: Int, rows: Rows) {
    if page > pages.upperBound { return (rowCount, pageCount, []) }
    guard let (left, right) = children else { return (0, 0, page == pages.lowerBound ? rows : []) }
    if page <= left.pages.upperBound { return left.place(ofPage: page) }
    let place = right.place(ofPage: page)
    return (left.rowCount + place.rowsBefore, left.pageCount + place.pagesBefore, place.rows)
  }

  private static func joining(_ left: RowTree?, _ right: RowTree?) -> RowTree? {
    guard let left, let right else { return left ?? right }
    return RowTree(left, right)
  }

  private static func sharedBits(_ first: Int, _ second: Int) -> Int { (first ^ second).leadingZeroBitCount }
}
