import Foundation
import PaginatorAsync

/// What a draft shows at one moment: where the reader's rows are, and which indexes it still needs.
struct DraftSurvey<Item: Sendable, ID: Hashable & Sendable> {
  /// One of the reader's rows, and its index before and after.
  typealias Sighting = (id: ID, old: Int, new: Int)

  let mosaic: Mosaic<Item, ID>
  /// The reader's row, or else its nearest neighbour that is left.
  private(set) var sighting: Sighting?
  /// The indexes that will be in view.
  private(set) var inView: [Range<Int>] = []
  /// The indexes that the reader is heading for, if any.
  private(set) var ahead: [Range<Int>] = []
  /// By how many indexes the reader moves.
  var shift: Int { sighting.map { $0.new - $0.old } ?? 0 }
  /// Where to look for the reader's rows, the likeliest first. Empty once one is found.
  private(set) var guesses: [Int] = []
  private let replies: [IndexedPage<Item, ID>]

  var newestRequest: Date { replies.last?.page.requestedAt ?? .distantPast }

  var count: Int { max(mosaic.total ?? .max / 2, mosaic.extent) }

  init(
    _ draft: inout SlotDraft<Item, ID>, of view: SlotView<Item, ID>, rowsPerPage: Int,
    _ list: ListParts<Item, ID>
  ) {
    replies = draft.replies
    inView = view.indexesInView(list)
    mosaic = draft.mosaic(over: inView, of: view.table, list)

    var (sought, oldTotal) = ([(id: ID, index: Int)](), Optional(view.table.total))
    switch draft.goal {
    case .top: inView.insert(0..<1, at: 0)
    case .position(let position, let index):
      (inView, oldTotal) = ([index..<index + 1], position.totalCount)
      sought = position.rowsNearestFirst.map { ($0, index) }
    case .readersRow:
      guard let range = inView.first, let centre = view.reader.slot.map({ view.index(ofSlot: $0, list) })
      else { break }
      ahead = [view.indexesAhead(rowsPerPage: rowsPerPage, list)].compactMap { $0 }
      sought = view.table.rows(in: range, of: list.content.timeline).filter {
        list.content.index(of: $0.id) != nil
      }
      .sorted { (abs($0.index - centre), $0.index) < (abs($1.index - centre), $1.index) }
    }
    sighting = Self.sighting(of: sought, in: mosaic, tolerance: rowsPerPage)
    if let own = inView.first, shift != 0 { inView.insert(own.shifted(by: shift), at: 0) }
    inView = inView.map { $0.moved(into: count) }
    ahead = ahead.map { $0.shifted(by: shift).clamped(to: 0..<count) }
    // A total that only the first page has, or a feed that shows no row yet.
    if mosaic.total == nil && !replies.isEmpty || inView.allSatisfy(\.isEmpty) && count > 0 {
      inView.append(0..<1)
    }

    // A position that the app made up does not say that its row was ever on that page.
    guard sighting == nil, let start = sought.first?.index, let oldTotal, let total = mosaic.total else {
      return
    }
    let (growth, way) = (total - oldTotal, total < oldTotal ? -rowsPerPage : rowsPerPage)
    var nearby: [Int] = []
    for pages in 0..<min(list.context.config.maxRereadPages, 100) {
      nearby += [start + way * (pages + 1), start + growth - way * (pages + 1)]
    }
    guesses = ([start + growth] + nearby).filter { $0 >= 0 && $0 < total }
  }

  /// The end of the indexes from one on that need no request, or nil if that one does. An outdated reply has to do
  /// if asking again has brought no better one, or if the feed keeps changing.
  func loadedEnd(from index: Int) -> Int? {
    if mosaic.isCurrent(index) { return index + 1 }
    let tries = mosaic.disagreements > 1 && mosaic.isPlaced(index) ? 1 : 2
    return replies.count { $0.answered.contains(index) } >= tries ? index + 1 : nil
  }

  func isLoaded(_ indexes: Range<Int>) -> Bool { indexes.allSatisfy { loadedEnd(from: $0) != nil } }

  /// A row that has gone another way than its neighbours was re-ranked, and the reader stays with them.
  private static func sighting(of sought: [(id: ID, index: Int)], in mosaic: Mosaic<Item, ID>, tolerance: Int)
    -> Sighting?
  {
    let found: [Sighting] = sought.compactMap { id, old in mosaic.index(of: id).map { (id, old, $0) } }
    let shifts = found.prefix(5).map { $0.new - $0.old }.sorted()
    return found.first { abs($0.new - $0.old - shifts[shifts.count / 2]) < tolerance }
  }
}
