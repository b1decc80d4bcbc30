import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

struct Post: Identifiable, Hashable, Codable, Sendable {
  var id: Int
  var likes = 0
  var title = ""
}

func server(_ ids: some Sequence<Int>) -> FakePageServer<Post> { FakePageServer(ids.map { Post(id: $0) }) }

extension FakePageServer<Post> {
  func remove(_ ids: some Sequence<Int>) { removeAll { ids.contains($0.id) } }
  func prepend(_ ids: some Sequence<Int>) { for id in ids { insert(Post(id: id), at: 0) } }
  func append(_ ids: some Sequence<Int>) { for id in ids { append(Post(id: id)) } }
}

/// Pages that a test can rewrite, as key: (IDs, next key). The first key is "first".
func scripted(_ pages: Box<[String: ([Int], String?)]>) -> InlineSource<Post> {
  InlineSource(firstKey: "first") { request in
    guard let (ids, next) = pages.value[request.key] else { throw PaginatorError(.invalidKey) }
    return PaginatorPage(
      content: ids.map { Post(id: $0, title: request.key) }, key: request.key, nextKey: next)
  }
}

/// A list on a stepped clock, with everything around it at hand. It never retries, and prefetches only if asked.
struct ListRig {
  let base: any PaginatorDataSource<Post>
  let clock: ManualPaginatorClock
  let store: any PaginatorStore<Post>
  let source: ControlledDataSource<Post>
  let paginator: CallbackPaginator<Post>
  let list: PagedListOf<Post>
  let size: Int
  /// Every snapshot published.
  let history = Box<[PagedListSnapshot<Post, Int>]>([])
  private let observation: PaginatorExecution

  init(
    _ base: some PaginatorDataSource<Post>, size: Int, store: any PaginatorStore<Post> = InMemoryPageStore(),
    clock: ManualPaginatorClock = ManualPaginatorClock(mode: .stepped),
    duplicates: PagedDuplicatePolicy<Post> = .replace, sharing posts: SharedItems<Post, Int>? = nil,
    configure: (inout PagedListConfig, inout PaginatorConfig) -> Void = { _, _ in }
  ) {
    var (window, config) = (PagedListConfig(), PaginatorConfig())
    window.prefetch = .off
    config.clock = clock
    config.retryPolicy = .never
    config.random = { 0 }
    configure(&window, &config)
    (self.base, self.clock, self.store, self.size) = (base, clock, store, size)
    source = ControlledDataSource(base)
    paginator = CallbackPaginator(dataSource: source, store: store, config: config)
    list =
      posts.map { [paginator] in
        PagedList(paginator, pageSize: size, sharing: $0, duplicates: duplicates, config: window)
      } ?? PagedList(paginator, pageSize: size, duplicates: duplicates, config: window)
    observation = list.observe { [history] in history.append($0) }
  }

  var snapshot: PagedListSnapshot<Post, Int> { list.snapshot }
  var ids: [Int] { snapshot.items.map(\.id) }
  var keys: [String] { source.requestedKeys }

  subscript(id: Int) -> Post? { snapshot.items.first { $0.id == id } }

  /// Runs the commands in turn. Gives whether the last one has returned.
  @discardableResult
  func run(_ commands: PagedListCommand<Int>...) -> Box<Bool> {
    var isDone = Box(false)
    for command in commands {
      isDone = Box(false)
      list.perform(command) { [isDone] in isDone.value = true }
      clock.settle()
    }
    return isDone
  }

  func load(pages: Int, _ command: PagedListCommand<Int> = .loadNext) {
    for _ in 0..<pages { run(command) }
  }

  func appear(_ ids: Int...) {
    for id in ids {
      list.itemAppeared(id)
      clock.settle()
    }
  }

  func release(_ key: String? = nil, failingWith error: (any Error)? = nil) {
    source.release(key, failingWith: error)
    clock.settle()
  }

  func relaunched(isOffline: Bool = false) -> ListRig {
    clock.settle()
    let rig = ListRig(base, size: size, store: store, clock: clock)
    if isOffline { rig.source.fail(with: offline) }
    return rig
  }

  /// Another feed on the same clock.
  func feed(_ ids: some Sequence<Int>) -> ListRig {
    ListRig(server(ids).cursorSource(), size: size, clock: clock)
  }
}

func position(_ key: String, anchor: Int? = nil) -> PagedListPosition<Int> {
  PagedListPosition(key: key, anchor: anchor)
}
