import PaginatorAsync

/// Which pages to drop so that a list fits in `maxPages` again, after it has grown on one side.
///
/// Pages go from the other side until the reader's rows are reached, and then from the side that has grown. The
/// reader's pages stay even if the list is then too long.
struct Eviction {
  /// How many pages to drop at each edge.
  private(set) var counts = Sides(0)

  /// `pages` are in the feed's order, and only those that `shows` count. `kept` are the first and last to stay.
  init(pages: [Int], shows: (Int) -> Bool, maxPages: Int, grown: PageDirection, kept: Sides<Int>?) {
    var excess = pages.count(where: shows) - maxPages
    for side in [grown.opposite, grown] {
      let inward = side.opposite.ordered(pages).prefix { $0 != kept?[side] }
      // Pages that show nothing go only with one that does, or a load that is passing them would never end.
      for (index, page) in inward.enumerated() where excess > 0 && shows(page) {
        counts[side] = index + 1
        excess -= 1
      }
    }
  }
}
