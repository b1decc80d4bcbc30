import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport
import Testing

struct Post: Identifiable, Hashable, Codable, Sendable {
  var id: Int
  var likes = 0
  var date = 0
}

typealias List = PagedListOf<Post>

/// A server's feed, with a source that records its calls and can fail.
struct Feed {
  let posts: FakePageServer<Post>
  let source: ControlledDataSource<Post>

  init(
    _ ids: some Sequence<Int>,
    paging: (FakePageServer<Post>) -> any PaginatorDataSource<Post> = { $0.cursorSource() }
  ) {
    posts = FakePageServer(ids.map { Post(id: $0) })
    source = ControlledDataSource(paging(posts))
  }

  /// Newest first.
  static func home(_ count: Int = 100) -> Feed { Feed((1...count).reversed()) }

  /// Oldest first, and it opens at its end.
  static func chat(_ ids: some Sequence<Int> = 1...100) -> Feed {
    Feed(ids) { $0.cursorSource(directions: .backward) }
  }

  var calls: Int { source.requestedKeys.count }

  func publish(_ ids: some Sequence<Int>) { for id in ids { posts.insert(Post(id: id), at: 0) } }
  func append(_ ids: some Sequence<Int>) { for id in ids { posts.append(Post(id: id)) } }
  func goOffline() { source.fail(with: offline) }
  func goOnline() { source.stopFailing() }
}

/// A device with a disk and a stepped clock, on which accounts are launched.
final class Device {
  enum Storage: CaseIterable {
    case disk
    case memory
  }

  let scratch: ScratchFolder
  private(set) var clock = ManualPaginatorClock(mode: .stepped)
  var config = PagedAccountConfig()
  private let memory: InMemoryAccountStore?

  init(_ storage: Storage = .disk) throws {
    scratch = try ScratchFolder()
    memory = storage == .memory ? InMemoryAccountStore() : nil
    config.paginator.retryPolicy = .never
  }

  func account(_ id: String = "me") throws -> PagedAccount {
    try memory.map { try PagedAccount(id: id, in: $0, clock: clock, config: config) }
      ?? PagedAccount(id: id, in: scratch.url, clock: clock, config: config)
  }

  /// No work of the accounts so far runs any more, since their clock is left standing.
  func kill(for seconds: Double = 1) {
    clock = ManualPaginatorClock(now: clock.now + seconds, mode: .stepped)
  }

  @discardableResult func start(_ list: List) -> List {
    let hasReturned = Box(false)
    list.perform(.start) { hasReturned.value = true }
    clock.settle()
    #expect(hasReturned.value)
    return list
  }

  func suspend(_ account: PagedAccount) throws { try outcome(of: account.suspend) }

  func logOut(_ account: PagedAccount) throws { try outcome(of: account.logOut) }

  func resume(_ account: PagedAccount) {
    let hasReturned = Box(false)
    account.resume { hasReturned.value = true }
    clock.settle()
    #expect(hasReturned.value)
  }

  /// A screen of five rows that has scrolled so far from where the list opens, ten rows a second.
  @discardableResult func screen(_ list: List, scrolledBy distance: Int = 0, atEnd: Bool = false)
    -> SimulatedScreen<Int>
  {
    let screen = SimulatedScreen<Int>(height: 5) { [weak list] in
      list?.itemAppeared($0)
    } onDisappear: { [weak list] in
      list?.itemDisappeared($0)
    }
    screen.draw(list.ids, scrollingTo: list.snapshot.anchor.map { .row($0) } ?? (atEnd ? .bottom : .top))
    scroll(screen, of: list, by: distance)
    return screen
  }

  func scroll(_ screen: SimulatedScreen<Int>, of list: List, by distance: Int) {
    for _ in 0..<abs(distance) {
      clock.advance(by: .milliseconds(100))
      screen.draw(list.ids, scrollingTo: screen.visibleRows.first.map { .row($0) })
      screen.scroll(by: distance.signum())
    }
    clock.settle()
  }

  var pageFiles: [URL] { scratch.files.filter { $0.pathExtension == "page" } }

  private func outcome(of call: (@escaping @Sendable (Result<Void, PaginatorError>) -> Void) -> Void) throws {
    let outcome = Box<Result<Void, PaginatorError>?>(nil)
    call { outcome.value = $0 }
    clock.settle()
    try #require(outcome.value).get()
  }
}

extension PagedList<Post, Int> {
  var ids: [Int] { snapshot.items.map(\.id) }

  subscript(id: Int) -> Post? { snapshot.items.first { $0.id == id } }
}
