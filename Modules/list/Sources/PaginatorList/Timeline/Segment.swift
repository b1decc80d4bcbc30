import PaginatorAsync

/// Pages with no gap between them.
struct Segment {
  /// It also names the gap before the segment.
  let id: Int
  /// Rows may be missing in the gap before it, but it is known to follow the segment there.
  var followsInOrder = false
  /// In the feed's order, and never empty.
  private(set) var pages: [Int] = []

  init(id: Int) { self.id = id }

  mutating func add(_ page: Int, at side: PageDirection) {
    pages.insert(page, at: side == .forward ? pages.count : 0)
  }

  /// Ends with `page`. Gives the pages after it as a segment that begins with `first`.
  mutating func split(after page: Int, id: Int, beginningWith first: Int) -> Segment {
    var rest = Segment(id: id)
    rest.followsInOrder = true
    rest.pages = [first] + pages.drop { $0 != page }.dropFirst()
    pages.removeLast(rest.pages.count - 1)
    return rest
  }

  mutating func removePage(at side: PageDirection) -> Int? {
    side == .forward ? pages.popLast() : pages.isEmpty ? nil : pages.removeFirst()
  }
}
