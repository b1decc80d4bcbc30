import PaginatorAccount
import PaginatorTesting

/// A named list on a table view, and what must be true of it whenever it is drawn.
final class AccountScreen {
  let list: PagedListOf<UsersRow>
  let screen: SimulatedScreen<Int>
  private let feed: UsersFeed
  private var anchorVersion: Int?

  init(_ list: PagedListOf<UsersRow>, of feed: UsersFeed) {
    self.list = list
    self.feed = feed
    screen = SimulatedScreen(height: 4, onAppear: list.itemAppeared, onDisappear: list.itemDisappeared)
    list.perform(.start)
  }

  /// - Parameter signIn: Nil after a logout.
  func draw(for signIn: Int?) throws {
    let snapshot = list.snapshot
    let ids = snapshot.items.map(\.id)
    try require(snapshot.items.allSatisfy { $0.signIn == signIn }, "a row of another sign-in", "\(feed.name)")
    guard snapshot.hasLoaded else { return }
    try checkSegments(of: snapshot)
    if anchorVersion == nil, let place = feed.place {
      try require(
        snapshot.anchor == place, "the place is lost", "\(feed.name) at \(place), not \(snapshot.anchor ?? 0)"
      )
    }

    let opening: SimulatedScreen<Int>.Place = feed.isChat ? .bottom : .top
    let anchor = snapshot.anchor.map {
      SimulatedScreen.Place.row($0, line: screen.visibleRows.firstIndex(of: $0) ?? 0)
    }
    screen.draw(ids, scrollingTo: snapshot.anchorVersion == anchorVersion ? nil : anchor ?? opening)
    anchorVersion = snapshot.anchorVersion
    notePlace()
    try checkValues()
  }

  func notePlace() {
    guard anchorVersion != nil, let top = screen.visibleRows.first else { return }
    // A pushed row may lie beyond the saved ones.
    let place = feed.pushed.contains(top) ? nil : top
    if place != feed.place { feed.isPlaceSaved = false }
    feed.place = place
  }

  private func checkSegments(of snapshot: PagedListSnapshot<UsersRow, Int>) throws {
    let ids = snapshot.items.map(\.id)
    try require(
      ids == (feed.isChat ? ids.sorted() : ids.sorted(by: >)), "rows out of order", "\(feed.name) \(ids.runs)"
    )
    let bounds = [0] + snapshot.gaps.map(\.index) + [ids.count]
    for (start, end) in zip(bounds, bounds.dropFirst()) {
      let fromReplies = ids[start..<end].filter { !feed.pushed.contains($0) }
      guard let low = fromReplies.min(), let high = fromReplies.max() else { continue }
      try require(Set(ids).isSuperset(of: low...high), "a hole with no gap", "\(feed.name) \(ids.runs)")
    }
  }

  private func checkValues() throws {
    let snapshot = list.snapshot
    for row in snapshot.items {
      try require(row.isLiked || !feed.liked.now.contains(row.id), "a like is lost", "\(row.id)")
      // An edit carries a row's value over to a reply that was on its way.
      guard screen.visibleRows.contains(row.id), !row.isLiked, !feed.pushed.contains(row.id) else { continue }
      try require(
        snapshot.isStale || row.revision >= feed.owedRevision.now, "an invalidation is lost", "\(row.id)")
    }
  }
}
