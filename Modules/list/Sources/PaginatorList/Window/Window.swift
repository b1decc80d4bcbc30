import Foundation
import PaginatorAsync

/// A row as the server and the settled edits have left it.
struct Row<Item: Sendable, ID: Hashable & Sendable> {
  let id: ID
  var item: Item
  var version: Int
  /// When its value was requested or edited.
  var asOf: Date
  /// The app put it here, so it says nothing of where the server's pages lie.
  var isLocal = false
}

/// A run of adjacent pages in which every ID occurs once. Pages are numbered in order, from 0 for the first
/// to arrive, and negative before it.
struct Window<Item: Sendable, ID: Hashable & Sendable> {
  struct Page {
    let outline: PageOutline<Item, ID>
    var rows: [Row<Item, ID>]
    /// Rows that the app removed, which reading this page again must not bring back.
    var removedIDs: Set<ID> = []
  }

  private(set) var pages: [Int: Page] = [:]
  private(set) var numbers = 0..<0
  private(set) var pageOfRow: [ID: Int] = [:]
  private(set) var stalePages: Set<Int> = []
  /// The pages whose join with the page before is unconfirmed.
  var unconfirmedPages: Set<Int> = []
  /// The pages whose rows have changed since they were last shown.
  var changedPages: Set<Int> = []
  /// The pages beyond each edge, nearest last.
  var trails = Sides<[TrailStop]>([])
  var followedKeys: Set<String> = []
  /// Whether the source has ever given a key in each direction.
  private(set) var leads = Sides(false)
  var total: (count: Int, asOf: Date)?

  var isLoaded: Bool { !numbers.isEmpty }

  func edgeNumber(_ direction: PageDirection) -> Int {
    direction == .forward ? numbers.upperBound - 1 : numbers.lowerBound
  }

  func edge(_ direction: PageDirection) -> PageOutline<Item, ID>? { pages[edgeNumber(direction)]?.outline }

  /// The key that leads on from an edge, or nil where the feed ends.
  func key(toward direction: PageDirection) -> String? {
    edge(direction)?.page.key(toward: direction)
      ?? trails[direction].last.flatMap { $0.isOnlyWay ? $0.key : nil }
  }

  func isAtEnd(_ direction: PageDirection) -> Bool { isLoaded && key(toward: direction) == nil }

  func row(_ id: ID) -> Row<Item, ID>? { pageOfRow[id].flatMap { pages[$0]?.rows.first { $0.id == id } } }

  /// Whether the server has put this row in the window.
  func knows(_ id: ID) -> Bool { pageOfRow[id] != nil && row(id)?.isLocal == false }

  /// The page numbers from an edge inward.
  func numbers(from direction: PageDirection) -> StrideTo<Int> {
    stride(
      from: edgeNumber(direction), to: edgeNumber(direction.opposite) - direction.step, by: -direction.step)
  }

  /// The last row that the server gave at an edge.
  func outermostID(_ direction: PageDirection) -> ID? {
    for number in numbers(from: direction) {
      if let row = direction.ordered(pages[number]?.rows ?? []).last(where: { !$0.isLocal }) { return row.id }
    }
    return nil
  }

  /// Adds a page at an edge. Its rows must be new to the window.
  mutating func addPage(_ outline: PageOutline<Item, ID>, rows: [Row<Item, ID>], at direction: PageDirection)
  {
    let number = direction == .forward ? numbers.upperBound : numbers.lowerBound - 1
    numbers = min(numbers.lowerBound, number)..<max(numbers.upperBound, number + 1)
    pages[number] = Page(outline: outline, rows: [])
    setRows(rows, ofPage: number)
    if outline.page.isStale { stalePages.insert(number) }
    for side in PageDirection.both where outline.page.key(toward: side) != nil { leads[side] = true }
  }

  @discardableResult
  mutating func removePage(at direction: PageDirection) -> Page? {
    let number = edgeNumber(direction)
    guard let page = pages[number] else { return nil }
    setRows([], ofPage: number)
    pages[number] = nil
    stalePages.remove(number)
    numbers = direction == .forward ? numbers.dropLast() : numbers.dropFirst()
    return page
  }

  /// The one way in which rows change, so that the index and the screen always follow.
  mutating func setRows(_ rows: [Row<Item, ID>], ofPage number: Int) {
    guard let old = pages[number]?.rows else { return }
    if !old.elementsEqual(rows, by: { $0.id == $1.id }) {
      for row in old { pageOfRow[row.id] = nil }
      for index in 0..<rows.count { pageOfRow.updateValue(number, forKey: rows[index].id) }
    }
    pages[number]?.rows = rows
    changedPages.insert(number)
  }

  mutating func changeRows(ofPage number: Int, _ change: (inout [Row<Item, ID>]) -> Void) {
    guard var rows = pages[number]?.rows else { return }
    change(&rows)
    setRows(rows, ofPage: number)
  }

  mutating func noteRemoval(of id: ID, fromPage number: Int) { pages[number]?.removedIDs.insert(id) }

  /// The number under which the join between an edge page and a new page beyond it is marked.
  func joinNumber(at direction: PageDirection) -> Int {
    direction == .forward ? numbers.upperBound : numbers.lowerBound
  }
}
