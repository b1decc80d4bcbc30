import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// The ways in which a newest-first feed can be paged.
enum Paging: CaseIterable {
  case cursors, stableCursors, forwardCursors, offsets, checkedOffsets, offsetsWithoutTotal, pageNumbers

  func source(of posts: FakePageServer<Post>) -> any PaginatorDataSource<Post> {
    switch self {
    case .cursors: posts.cursorSource()
    case .stableCursors: posts.cursorSource(hasStableKeys: true)
    case .forwardCursors: posts.cursorSource(directions: .forward)
    case .offsets: posts.offsetSource()
    case .checkedOffsets: posts.offsetSource(checksOverlap: true)
    case .offsetsWithoutTotal: posts.offsetSource(reportsTotal: false)
    case .pageNumbers: posts.pageNumberSource()
    }
  }
}

/// Posts 100 to 1 in pages of 10, of which a list has loaded `pages`.
func timeline(
  _ paging: Paging = .cursors, pages: Int = 2, configure: (inout PagedListConfig) -> Void = { _ in }
) -> (posts: FakePageServer<Post>, rig: ListRig) {
  let posts = server((1...100).reversed())
  let rig = ListRig(paging.source(of: posts), size: 10) { config, _ in configure(&config) }
  rig.load(pages: pages)
  return (posts, rig)
}

/// IDs from `first` down to `last`.
func down(_ first: Int, _ last: Int) -> [Int] { Array((last...first).reversed()) }

/// A newest-first feed whose every page links back, as Mastodon's does: by `min_id`, or else by `since_id`.
func linkedSource(_ posts: FakePageServer<Post>, skips: Bool = false) -> CursorDataSource<Post> {
  CursorDataSource(hasStableKeys: true, isDirectional: true) { cursor, direction, limit, _, completion in
    let bound = cursor.flatMap { Int($0) } ?? .max
    let beyond = posts.items.filter { direction == .forward ? $0.id < bound : $0.id > bound }
    let page = Array(direction == .forward || skips ? beyond.prefix(limit) : beyond.suffix(limit))
    completion(
      .success(CursorSlice(page, previous: page.first.map { "\($0.id)" }, next: page.last.map { "\($0.id)" }))
    )
    return .finished
  }
}

extension ListRig {
  var gapIndices: [Int] { snapshot.gaps.map(\.index) }

  /// How many requests `body` causes.
  func cost(of body: () -> Void) -> Int {
    let before = keys.count
    body()
    return keys.count - before
  }

  func fillGap(from edge: PagedListEdge? = nil) {
    if let gap = snapshot.gaps.last { run(.fill(gap.id, from: edge)) }
  }

  func fillEveryGap() {
    for _ in 0..<1000 where !snapshot.gaps.isEmpty { fillGap() }
  }

  /// Another launch, at this list's position as an app would have saved it.
  func reopened(at saved: PagedListPosition<Int>? = nil, isOffline: Bool = true) throws -> ListRig {
    let data = try JSONEncoder().encode(saved ?? list.position)
    let rig = relaunched(isOffline: isOffline)
    rig.run(.start(at: try JSONDecoder().decode(PagedListPosition<Int>.self, from: data)))
    return rig
  }
}
