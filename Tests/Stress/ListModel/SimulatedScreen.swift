/// A scroll view over a list. As in SwiftUI, a row appears once when it enters, and not again while it stays.
struct SimulatedScreen {
  enum Destination {
    case top, bottom
    case row(Int)
  }

  var height: Int
  private(set) var rows: [Int] = []
  /// Where the app scrolls to at the next layout that has rows.
  var destination: Destination?
  /// Rows that every reply repeats. They show with whichever page comes first, so the screen does not follow
  /// them.
  var repeated: Set<Int> = []

  /// Lays out `ids`, keeping the first row in view that is still there in its place and then scrolling by
  /// `distance`. Gives the rows that enter.
  mutating func layOut(_ ids: [Int], anchor: Int?, scrollingBy distance: Int = 0) -> [Int] {
    let kept = rows.enumerated().lazy.filter { [repeated] in !repeated.contains($1) }.compactMap { line, id in
      ids.firstIndex(of: id).map { $0 - line }
    }
    .first
    let top =
      switch ids.isEmpty ? nil : destination.take() {
      case .top: 0
      case .bottom: ids.count
      case .row(let id): ids.firstIndex(of: id) ?? 0
      case nil: kept ?? anchor.flatMap(ids.firstIndex) ?? 0
      }
    let shown = Array(ids.dropFirst(max(min(top + distance, ids.count - height), 0)).prefix(height))
    defer { rows = shown }
    return shown.filter { !rows.contains($0) }
  }
}
