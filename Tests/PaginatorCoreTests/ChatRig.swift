import PaginatorTesting
import TestSupport

struct Message: Equatable, Sendable {
  var id: Int
  var text = ""
}

/// Counts the rows that pass to and from a store, and can let a set number of changes through before it fails.
final class MeteredStore: PaginatorStore {
  let base = InMemoryPageStore<Message>()
  let rowCount = Box(0)
  let changesLeft = Box(Int.max)
  /// Runs before each read, which waits until it calls its argument.
  let beforeRead = Box<@Sendable (PageID, @escaping @Sendable () -> Void) -> Void>({ $1() })

  var pieces: [PageID] {
    base.pages.keys.filter { $0.key.hasPrefix("paginator.") }
      .sorted { base.pages[$0]?.content.first?.id ?? 0 < base.pages[$1]?.content.first?.id ?? 0 }
  }

  func read(
    _ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Message>?, any Error>) -> Void
  ) {
    beforeRead.value(id) {
      self.rowCount.value += self.base.pages[id]?.content.count ?? 0
      self.base.read(id, completion: completion)
    }
  }

  func write(
    _ page: PaginatorPage<Message>, for id: PageID,
    completion: @escaping @Sendable (Result<PageWriteReceipt, any Error>) -> Void
  ) {
    rowCount.value += page.content.count
    if allowsChange() {
      base.write(page, for: id, completion: completion)
    } else {
      completion(.failure(Broken()))
    }
  }

  func remove(_ id: PageID, completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    if allowsChange() { base.remove(id, completion: completion) } else { completion(.failure(Broken())) }
  }

  func removeAll(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    base.removeAll(completion: completion)
  }

  func entries(completion: @escaping @Sendable (Result<[PageCacheEntry], any Error>) -> Void) {
    base.entries(completion: completion)
  }

  private func allowsChange() -> Bool {
    changesLeft.value -= 1
    return changesLeft.value >= 0
  }
}

/// A feed whose page "live" holds the IDs 0 to 9 and is at both edges. Any other page holds 1,000,000.
struct ChatRig {
  let clock = ManualPaginatorClock(mode: .stepped)
  let store: MeteredStore
  let source = ControlledDataSource(
    InlineSource<Message> { request in
      let ids = request.key == "live" ? Array(0..<10) : [1_000_000]
      return PaginatorPage(content: ids.map { Message(id: $0) }, key: request.key)
    })
  let paginator: CallbackPaginator<Message>
  /// How often an item has been identified.
  let lookCount = Box(0)

  init(
    store: MeteredStore = MeteredStore(), hasStore: Bool = true,
    configure: (inout PaginatorConfig) -> Void = { _ in }
  ) {
    var config = PaginatorConfig()
    config.clock = clock
    configure(&config)
    self.store = store
    paginator = CallbackPaginator(dataSource: source, store: hasStore ? store : nil, config: config)
  }

  /// With the IDs below 200 in "live".
  static func grown(configure: (inout PaginatorConfig) -> Void = { _ in }) -> ChatRig {
    let rig = ChatRig(configure: configure)
    rig.fetch()
    rig.receive(10..<200)
    return rig
  }

  var relaunched: ChatRig { ChatRig(store: store) }
  var cached: PaginatorPage<Message>? { fetch(policy: .cacheOnly).value }
  var cachedIDs: [Int]? { cached?.content.map(\.id) }

  @discardableResult
  func fetch(_ key: String = "live", policy: PageCachePolicy = .standard) -> Box<PaginatorPage<Message>?> {
    let page = Box<PaginatorPage<Message>?>(nil)
    paginator.fetch(key: key, pageSize: 10, cachePolicy: policy) { page.value = try? $0.get() }
    clock.settle()
    return page
  }

  func insert(_ message: Message, toward direction: PageDirection = .forward) {
    paginator.insertIntoCachedPages(message, toward: direction) { [lookCount] message in
      lookCount.value += 1
      return message.id
    } isAtEdge: {
      $0.key == "live"
    }
  }

  /// Lets the caches catch up after each.
  func receive(_ ids: some Sequence<Int>, toward direction: PageDirection = .forward) {
    for id in ids {
      insert(Message(id: id), toward: direction)
      clock.settle()
    }
  }
}
