import PaginatorList

/// How the list's model reads a snapshot.
extension PagedListSnapshot<ModelRow, Int> {
  var states: [PagedLoadState] { [refresh, previous, next] + gaps.map(\.state) }

  /// The IDs between each two gaps.
  var segments: [[Int]] {
    let bounds = [0] + gaps.map(\.index) + [items.count]
    return zip(bounds, bounds.dropFirst()).map { items[$0..<$1].map(\.id) }
  }

  var summary: String {
    let rows = segments.map(\.runs).joined(separator: " gap ")
    let mark = { (state: PagedLoadState) in
      state.error.map { "(\($0.code))" } ?? (state.isLoading ? "(loading)" : state.isAtEnd ? "|" : "")
    }
    return mark(previous) + rows + mark(next) + (isStale ? " stale " : " ") + mark(refresh)
      + gaps.map { mark($0.state) }.joined() + (stagedCount > 0 ? " \(stagedCount) staged" : "")
  }
}
