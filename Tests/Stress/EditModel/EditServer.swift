import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

struct EditedRow: Identifiable, Hashable, Codable, Sendable {
  let id: Int
  /// It only ever rises, by the app's plain edits and on the server.
  var stamp = 0
  /// The number of the last pending edit to have set it.
  var mark = 0
  var account = 0
}

/// Two feeds of the same rows, newest first. A reply is read when it is asked for, and comes when the model says.
final class EditServer: @unchecked Sendable {
  typealias Reply = (Bool) -> Void

  var rows: [Int: EditedRow] = [:]
  /// For each feed, the IDs in order, each with a rank that serves as a cursor.
  private(set) var feeds: [[(id: Int, rank: Int)]] = []
  private(set) var replies: [Reply] = []
  private var topRank = 0

  init(account: Int) { reset(account: account) }

  func reset(account: Int) {
    rows = Dictionary(uniqueKeysWithValues: (0..<12).map { ($0, EditedRow(id: $0, account: account)) })
    feeds = [(0..<12).map { ($0, $0) }, (0..<12).map { (11 - $0, $0) }]
  }

  func source(of feed: Int) -> CursorDataSource<EditedRow> {
    CursorDataSource(
      isDirectional: false,
      callback: { [self] cursor, _, limit, _, done in
        let rest = feeds[feed].filter { $0.rank > cursor.flatMap { Int($0) } ?? .min }
        let page = rest.prefix(limit)
        let slice = CursorSlice(
          page.compactMap { rows[$0.id] }, next: rest.count > limit ? page.last.map { "\($0.rank)" } : nil)
        replies.append { done($0 ? .success(slice) : .failure(offline)) }
        return .finished
      })
  }

  func answer(_ index: Int, succeeds: Bool) { replies.remove(at: index)(succeeds) }

  func putOnTop(_ id: Int, of feed: Int) {
    topRank -= 1
    take(id, outOf: feed)
    feeds[feed].insert((id, topRank), at: 0)
  }

  func take(_ id: Int, outOf feed: Int) { feeds[feed].removeAll { $0.id == id } }

  func delete(_ id: Int) {
    rows[id] = nil
    for feed in feeds.indices { take(id, outOf: feed) }
  }
}

/// One launch's way to a store. Once the app has been killed, nothing that it had queued gets through.
struct MortalStore<Item: Sendable>: PaginatorStore {
  let base: any PaginatorStore<Item>
  let isAlive: Box<Bool>

  func read(_ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void) {
    base.read(id, completion: completion)
  }

  func write(
    _ page: PaginatorPage<Item>, for id: PageID,
    completion: @escaping @Sendable (Result<PageWriteReceipt, any Error>) -> Void
  ) {
    isAlive.value
      ? base.write(page, for: id, completion: completion) : completion(.success(.init(byteCount: 0)))
  }

  func remove(_ id: PageID, completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    isAlive.value ? base.remove(id, completion: completion) : completion(.success(()))
  }

  func removeAll(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    isAlive.value ? base.removeAll(completion: completion) : completion(.success(()))
  }

  func entries(completion: @escaping @Sendable (Result<[PageCacheEntry], any Error>) -> Void) {
    base.entries(completion: completion)
  }
}

/// A ``MortalStore`` that can mark its pages stale, as the file store can.
struct MortalMarkingStore<Item: Sendable>: StaleMarkingPaginatorStore {
  let mortal: MortalStore<Item>
  let marking: MarkingStore<Item>

  func read(_ id: PageID, completion: @escaping @Sendable (Result<PaginatorPage<Item>?, any Error>) -> Void) {
    mortal.read(id, completion: completion)
  }

  func write(
    _ page: PaginatorPage<Item>, for id: PageID,
    completion: @escaping @Sendable (Result<PageWriteReceipt, any Error>) -> Void
  ) {
    mortal.write(page, for: id, completion: completion)
  }

  func remove(_ id: PageID, completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    mortal.remove(id, completion: completion)
  }

  func removeAll(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    mortal.removeAll(completion: completion)
  }

  func entries(completion: @escaping @Sendable (Result<[PageCacheEntry], any Error>) -> Void) {
    mortal.entries(completion: completion)
  }

  func markAllStale(completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
    mortal.isAlive.value ? marking.markAllStale(completion: completion) : completion(.success(()))
  }
}
