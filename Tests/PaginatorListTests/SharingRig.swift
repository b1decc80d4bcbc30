import PaginatorList
import PaginatorTesting
import TestSupport

/// One launch of an app whose screens share their posts, on a stepped clock.
struct SharingRig {
  typealias Posts = SharedItems<Post, Int>

  let clock: ManualPaginatorClock
  let backend: FakePageServer<Post>
  let archive: InMemoryPageStore<Posts.Record>?
  let account = PaginatorGroup()
  let posts: Posts
  private let maxEdits: Int
  private let stores: Box<[String: InMemoryPageStore<Post>]>

  init(hasStore: Bool = true, maxEdits: Int = 1000) {
    self.init(
      ManualPaginatorClock(mode: .stepped), server(1...40), hasStore ? InMemoryPageStore() : nil, maxEdits,
      Box([:]))
  }

  private init(
    _ clock: ManualPaginatorClock, _ backend: FakePageServer<Post>,
    _ archive: InMemoryPageStore<Posts.Record>?,
    _ maxEdits: Int, _ stores: Box<[String: InMemoryPageStore<Post>]>
  ) {
    (self.clock, self.backend, self.archive, self.maxEdits, self.stores) = (
      clock, backend, archive, maxEdits, stores
    )
    posts = Posts(id: { $0.id }, group: account, store: archive, maxEdits: maxEdits)
  }

  func store(of feed: String) -> InMemoryPageStore<Post> {
    stores.update { stores in
      stores[feed] = stores[feed] ?? InMemoryPageStore()
      return stores[feed] ?? InMemoryPageStore()
    }
  }

  /// A started list of the backend's posts, in pages of four.
  func open(_ feed: String, isOffline: Bool = false, configure: (inout PagedListConfig) -> Void = { _ in })
    -> ListRig
  {
    let rig = ListRig(backend.offsetSource(), size: 4, store: store(of: feed), clock: clock, sharing: posts) {
      configure(&$0)
      $1.group = account
    }
    if isOffline { rig.source.fail(with: offline) }
    rig.run(.start)
    return rig
  }

  func relaunched() -> SharingRig {
    clock.advance(by: .seconds(5))
    return SharingRig(clock, backend, archive, maxEdits, stores)
  }

  func flush() -> Result<Void, PaginatorError>? {
    let outcome = Box<Result<Void, PaginatorError>?>(nil)
    posts.flush { outcome.value = $0 }
    clock.settle()
    return outcome.value
  }
}
