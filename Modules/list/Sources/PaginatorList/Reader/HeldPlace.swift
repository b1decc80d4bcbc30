/// The row that keeps a screen where it was after the rows have changed, and how far that is.
struct HeldPlace {
  private struct Survivor {
    let row: RowHandle
    let old: Int
    let new: Int

    var distance: Int { new - old }
  }

  /// How many rows on each side of the screen are looked at.
  private static var margin: Int { 32 }

  let row: RowHandle
  let distance: Int
  /// By how many rows it rises on the screen, since those above it have gone.
  private(set) var rise = 0
  /// How many rows are above it on the screen.
  private(set) var line = 0

  /// Nil if no row near those that were in `view` is left.
  init?(of view: Range<Int>, in former: RowOrder, now list: ShownList) {
    let near = (view.lowerBound - Self.margin..<view.upperBound + Self.margin).clamped(to: 0..<former.count)
    let survivors = near.compactMap { old in
      former.anyRow(at: old).flatMap { row in
        list.index(of: row).map { Survivor(row: row, old: old, new: $0) }
      }
    }
    // A row that has passed others has been re-ranked, and the reader stays with those.
    //
    //     1 2 [ 3 4 5 ] 6     →   3 1 2 [ 4 5 ] 6
    let inOrder = longestRise(in: survivors) { $0.new < $1.new }
    let inView = inOrder.filter { view.contains($0.old) }

    // A pinned or pushed row stays outermost as pages come, so it does not show how far the others have gone.
    //
    //     [ pin 5 6 ] 7       →   pin 1 2 3 4 [ 5 6 ] 7
    func isSteady(_ index: Int) -> Bool {
      guard let row = list.rows.row(at: index), let part = list.timeline.part(showing: row) else {
        return false
      }
      let segment = list.timeline.segment(at: Cut(part: part))
      let places = list.timeline.parts(having: row).filter(segment.contains)
      // A slide repeats rows too, but a pinned one begins each reply.
      let isPinned =
        places.count > 1 && places.allSatisfy { list.timeline.parts[$0].piece?.reply.rowsRead.first == row }
      return list.timeline.hasFromReply(row) && !isPinned
    }
    let steady = inView.first { (0...$0.new).contains(where: isSteady) }
    if let first = inView.first(where: { $0.distance == steady?.distance ?? $0.distance }) {
      row = first.row
      // If only the rows above it in view have gone, the screen closes up by itself.
      distance = first.new == view.lowerBound ? 0 : first.distance
      rise = distance - first.distance
      line = distance == 0 ? 0 : first.old - view.lowerBound
    } else if let next = inOrder.first(where: { $0.old >= view.upperBound }) {
      row = next.row
      distance = next.new - view.lowerBound
    } else if let previous = inOrder.last {
      row = previous.row
      distance = previous.distance
    } else if let hidden = former.anyRow(at: view.lowerBound).flatMap(list.nearestIndex),
      let nearest = list.rows.row(at: hidden)
    {
      // A filter has hidden them all.
      row = nearest
      distance = hidden - view.lowerBound
    } else {
      return nil
    }
  }
}
