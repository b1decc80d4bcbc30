import PaginatorList

/// Draws a timeline's snapshot on one line, newest rows first.
enum TimelineDrawing {
  typealias Snapshot = PagedListOf<TimelineFeed.Post>.Snapshot

  static let legend = "[ ] holds loaded posts, newest first, and >n< is the reader's."

  static func text(of snapshot: Snapshot, reader: Int?) -> String {
    let ids = snapshot.items.map(\.id)
    let bounds = [0] + snapshot.gaps.map(\.index) + [ids.count]
    let runs = zip(bounds, bounds.dropFirst()).map { "[ \(text(of: ids[$0..<$1], reader: reader)) ]" }
    let banner = snapshot.stagedCount > 0 ? "(\(snapshot.stagedCount) new posts)  " : ""
    return banner + runs.joined(separator: " ····· gap ····· ")
  }

  /// Only the ends of a run and the reader's row are named.
  private static func text(of run: ArraySlice<Int>, reader: Int?) -> String {
    var words: [String] = []
    for id in run {
      let word = id == reader ? ">\(id)<" : id == run.first || id == run.last ? "\(id)" : "…"
      if word != words.last { words.append(word) }
    }
    return words.joined(separator: " ")
  }
}
