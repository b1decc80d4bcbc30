import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

@Suite struct DuplicatePolicyTests {
  enum Policy: CaseIterable { case replace, keepFirst, moveToEnd, merge }

  /// A feed of 2...24 that a list has read whole. Its rows come in at the edge toward `direction`.
  struct Feed {
    let posts: FakePageServer<Post>
    let rig: ListRig
    let policy: Policy
    let direction: PageDirection
    /// The row of each call of the merge closure.
    let merged = Box<[Int]>([])

    init(_ policy: Policy, _ style: ChatTests.Style, _ direction: PageDirection) {
      (self.policy, self.direction) = (policy, direction)
      posts = server(direction == .forward ? Array(2...24) : down(24, 2))
      let duplicates: PagedDuplicatePolicy<Post> =
        switch policy {
        case .replace: .replace
        case .keepFirst: .keepFirst
        case .moveToEnd: .moveToEnd
        case .merge:
          .merge { [merged] old, new in
            merged.append(old.id)
            return Post(id: old.id, likes: new.likes, title: "merged")
          }
        }
      rig = ListRig(style.source(of: posts), size: 6, duplicates: duplicates)
      rig.load(pages: 5)
      rig.load(pages: 4, .loadPrevious)
      merged.value = []
      posts.updateAll { $0.likes = 1 }
    }

    /// The list's rows, with the newest last.
    var ids: [Int] { direction == .forward ? rig.ids : rig.ids.reversed() }

    /// Adds rows as the newest, or re-ranks them to there.
    func add(_ ids: some Sequence<Int>) {
      posts.remove(ids)
      for id in ids { posts.insert(Post(id: id, likes: 1), at: direction == .forward ? .max : 0) }
    }

    func expectOneRepeat(of id: Int, sourceLocation: SourceLocation = #_sourceLocation) {
      let value = Post(id: id, likes: policy == .keepFirst ? 0 : 1, title: policy == .merge ? "merged" : "")
      #expect(rig[id] == value, sourceLocation: sourceLocation)
      let held = merged.value.filter { $0 <= 24 }
      #expect(held.count == Set(held).count, "\(held)", sourceLocation: sourceLocation)
    }
  }

  /// Offsets without a total end on an empty page, so a catch-up there reads no row again.
  private static let edges =
    ChatTests.Style.allCases.map { ($0, PageDirection.backward) }
    + ChatTests.Style.allCases.filter { $0 != .offsetWithoutTotal }.map { ($0, .forward) }

  @Test(arguments: Policy.allCases, edges)
  func catchUpGivesRepeatedRowsToThePolicy(policy: Policy, edge: (ChatTests.Style, PageDirection)) {
    for count in [0, 2, 9] {
      let feed = Feed(policy, edge.0, edge.1)
      feed.add(25..<25 + count)
      feed.rig.run(.catchUp(edge.1))
      #expect(feed.ids == Array(2..<25 + count))
      feed.expectOneRepeat(of: 24)
    }
  }

  @Test(arguments: Policy.allCases, edges)
  func rowThatACatchUpRepeatsShowsInItsFirstPlaceUnlessItMovesToTheEnd(
    policy: Policy, edge: (ChatTests.Style, PageDirection)
  ) {
    let feed = Feed(policy, edge.0, edge.1)
    feed.add([25, 3])
    feed.rig.run(.catchUp(edge.1))
    let moves = (policy == .moveToEnd) == (edge.1 == .forward)
    #expect(feed.ids == (moves ? [2] + (4...25) + [3] : Array(2...25)))
    feed.expectOneRepeat(of: 3)
  }

  @Test(arguments: Policy.allCases, [false, true])
  func latestRowsGiveRepeatedRowsToThePolicy(policy: Policy, isStaged: Bool) {
    let feed = Feed(policy, .keyset, .backward)
    feed.add([25, 3])
    feed.rig.run(.loadLatest(at: .start, staged: isStaged))
    feed.rig.list.revealStaged()
    feed.expectOneRepeat(of: 24)
    feed.expectOneRepeat(of: 3)
  }

  @Test(arguments: Policy.allCases, [PagedListEdge.start, .end])
  func fillGivesRepeatedRowsToThePolicy(policy: Policy, edge: PagedListEdge) {
    let feed = Feed(policy, .offset, .backward)
    feed.add(25...33)
    feed.rig.run(.loadLatest(at: .start))
    for _ in 0..<2 { feed.rig.fillGap(from: edge) }
    #expect(feed.ids == Array(2...33))
    if edge == .start { feed.expectOneRepeat(of: 24) }
    #expect(feed.merged.value.count == Set(feed.merged.value).count)
  }
}

extension ChatTests.Style {
  fileprivate func source(of posts: FakePageServer<Post>) -> any PaginatorDataSource<Post> {
    switch self {
    case .keyset: posts.cursorSource()
    case .latestFirst: posts.cursorSource(directions: .backward)
    case .offset: posts.offsetSource(checksOverlap: true)
    case .offsetWithoutTotal: posts.offsetSource(reportsTotal: false)
    case .pageNumber: posts.pageNumberSource()
    }
  }
}
