import Foundation
import PaginatorCore

/// A store in memory that records its calls, and can hold or fail them. Give one instance to a second
/// paginator to simulate a relaunch. `Sendable` is guarded by `lock`.
public final class InMemoryPageStore<Item: Sendable>: PaginatorStore, @unchecked Sendable {
  /// One of a store's methods.
  public struct Operation: Hashable, Sendable, CustomStringConvertible {
    /// The method's name.
    public let description: String

    /// Reading a page, by `read` or `peek`.
    public static var read: Self { Self(description: "read") }
    /// Writing a page.
    public static var write: Self { Self(description: "write") }
    /// Deleting one page.
    public static var remove: Self { Self(description: "remove") }
    /// Deleting all pages.
    public static var removeAll: Self { Self(description: "removeAll") }
    /// Listing the pages.
    public static var entries: Self { Self(description: "entries") }
  }

  /// One call of a store's method.
  public struct Call: Hashable, Sendable {
    /// The method.
    public var operation: Operation
    /// The page, or nil for a call that is for all pages.
    public var id: PageID?

    /// Creates a call to compare with.
    public init(_ operation: Operation, id: PageID? = nil) { (self.operation, self.id) = (operation, id) }
  }

  /// The calls.
  public let log = PaginatorCallLog<Call>(of: "store")
  private let lock = NSLock()
  private let byteCount: @Sendable (PaginatorPage<Item>) -> Int
  private var stored: [PageID: PaginatorPage<Item>] = [:]

  private var errors: [Operation: any Error] = [:]
  private var held: [Operation: [() -> Void]] = [:]

  /// Creates an empty store. `byteCount` gives a page's size, by default one byte an item.
  public init(byteCount: @escaping @Sendable (PaginatorPage<Item>) -> Int = { $0.content.count }) {
    self.byteCount = byteCount
  }

  /// What the store holds.
  public var pages: [PageID: PaginatorPage<Item>] {
    get { lock.withLock { stored } }
    set { lock.withLock { stored = newValue } }
  }

  /// The keys of the pages that it holds, sorted.
  public var keys: [String] { pages.keys.map(\.key).sorted() }

  /// The page that each call of `operation` was for, oldest first. Calls for all pages give nil.
  public func calls(of operation: Operation) -> [PageID?] {
    log.calls.filter { $0.operation == operation }.map(\.id)
  }

  /// Fails every later call of `operation`, or with nil stops doing so.
  public func fail(_ operation: Operation, with error: (any Error)?) {
    lock.withLock { errors[operation] = error }
  }

  /// Stalls later calls of `operation`. They take effect when released.
  public func hold(_ operation: Operation) {
    lock.withLock { held[operation] = held[operation] ?? [] }
  }

  /// Stops holding `operation`, and carries out the calls held.
  public func release(_ operation: Operation) {
    for call in lock.withLock({ held.removeValue(forKey: operation) }) ?? [] { call() }
  }

  /// Gives the page, or nil.
  public func read(
    _ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void
  ) {
    perform(.read, id, completion) { $0[id] }
  }

  /// Keeps the page.
  public func write(
    _ page: PaginatorPage<Item>, for id: PageID,
    completion: @escaping @Sendable (Result<PageWriteReceipt, any Error>) -> Void
  ) {
    let size = byteCount(page)
    perform(.write, id, completion) { pages in
      pages[id] = page
      return PageWriteReceipt(byteCount: size)
    }
  }

  /// Deletes a page.
  public func remove(_ id: PageID, completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    perform(.remove, id, completion) { $0[id] = nil }
  }

  /// Deletes all pages.
  public func removeAll(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    perform(.removeAll, nil, completion) { $0 = [:] }
  }

  /// Lists the pages, oldest first.
  public func entries(completion: @escaping @Sendable (Result<[PageCacheEntry], any Error>) -> Void) {
    let describe: @Sendable ([PageID: PaginatorPage<Item>]) -> [PageCacheEntry] = { [byteCount] pages in
      pages.map { id, page in
        var entry = PageCacheEntry(id: id, byteCount: byteCount(page), requestedAt: page.requestedAt)
        entry.metadata = page.metadata
        return entry
      }
      .sorted { ($0.requestedAt, $0.id.key, $0.id.pageSize) < ($1.requestedAt, $1.id.key, $1.id.pageSize) }
    }
    perform(.entries, nil, { completion($0.map(describe)) }, body: { $0 })
  }

  private func perform<Value>(
    _ operation: Operation, _ id: PageID?, _ completion: @escaping (Result<Value, any Error>) -> Void,
    body: @escaping (inout [PageID: PaginatorPage<Item>]) -> Value
  ) {
    let call = { [self] in
      completion(lock.withLock { errors[operation].map(Result.failure) ?? .success(body(&stored)) })
    }
    log.record(Call(operation, id: id))
    let isHeld = lock.withLock { held[operation]?.append(call) != nil }
    if !isHeld { call() }
  }
}
