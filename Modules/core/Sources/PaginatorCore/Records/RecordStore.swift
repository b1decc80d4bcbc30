/// Keeps local records in a store. To the store they are pages, under keys that no source uses.
///
/// One record, the root, names the others. Their changes wait in the same queue as those of the pages, so a flush
/// waits for them, and a clear or purge comes after them.
@_spi(Siblings) public struct RecordStore<Item: Sendable>: Sendable {
  /// A record, or the failure to read it. Nil means that there is none.
  public typealias Reading = Result<PaginatorPage<Item>?, PaginatorError>

  let tier: StoreTier<Item>

  /// Reads a record. `completion` is called once, never inline.
  public func read(_ id: PageID, completion: @escaping @Sendable (Reading) -> Void) {
    guard id == .rootRecord, let location = tier.client.store.location else {
      return tier.readRecord(id, completion: completion)
    }
    RecordSaves.whenDone(at: location, within: tier.client.readTimeout, on: tier.client.clock) { [tier] in
      tier.readRecord(id, completion: completion)
    }
  }

  /// Lists the records, the root too. It costs as much as listing every page.
  public func ids(completion: @escaping @Sendable (Result<[PageID], PaginatorError>) -> Void) {
    tier.client.entries { completion($0.map { $0.map(\.id).filter(\.isLocalRecord) }) }
  }

  /// Has `writer` save its changes when their turn comes. If that fails, each flush repeats it.
  public func save(_ writer: any RecordWriter<Item>) {
    guard let location = tier.client.store.location else { return tier.add(.saveRecords(writer)) }
    RecordSaves.begin(at: location)
    tier.add(.saveRecords(writer)) { _ in RecordSaves.end(at: location) }
  }

  /// Waits for the changes queued so far, and reports the first that failed.
  public func flush(completion: @escaping @Sendable (PaginatorError?) -> Void) {
    tier.add(.flush, done: completion)
  }

  /// Stops for good, and empties the store once no write is under way.
  public func erase(completion: @escaping @Sendable (PaginatorError?) -> Void) {
    tier.close { [client = tier.client] _ in client.removeAll(done: completion) }
  }
}

extension RecordStore {
  /// Uses a store that holds no feed's pages.
  public init(_ store: any PaginatorStore<Item>, clock: any PaginatorClock) {
    var config = PaginatorConfig()
    config.clock = clock
    tier = StoreTier(store, of: nil, config: config, groups: [], events: nil) { _ in false }
  }
}

/// The owner of some local records. Its methods are called off the caller's thread, with no lock held.
@_spi(Siblings) public protocol RecordWriter<Item>: AnyObject, Sendable {
  /// The type of the store's items.
  associatedtype Item: Sendable

  /// The records to write, in order, with nil for those to delete. `root` is what the store holds now, which
  /// another process may have written.
  func takeChanges(given root: PaginatorPage<Item>?) -> [(id: PageID, record: PaginatorPage<Item>?)]

  /// Says that the store may lack those changes. Gives what is to be done about that.
  func saveDidFail(_ ids: [PageID]) -> RecordFallback<Item>
}

/// How a later launch comes to know that records were not saved.
@_spi(Siblings) public enum RecordFallback<Item: Sendable>: Sendable {
  /// It has been seen to.
  case none
  /// It finds no root.
  case removeRoot
  /// It finds these pages and records stale, or gone.
  case outdatePages(@Sendable (PageID, PaginatorPage<Item>) -> Bool)
}

extension PageID {
  /// The local record that names a feed's others.
  ///
  /// Without it, pages pass as fresh although they lack the app's edits. So a store that evicts by itself should
  /// keep it for as long as it keeps any page of the feed.
  public static let rootRecord = PageID(key: "paginator.edits", pageSize: 16)

  /// Whether this names a local record, which is no page of the feed.
  @_spi(Siblings) public var isLocalRecord: Bool { key.utf8.starts(with: Self.rootRecord.key.utf8) }
}
