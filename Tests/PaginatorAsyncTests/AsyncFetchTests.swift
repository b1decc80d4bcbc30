import Foundation
import PaginatorAsync
import PaginatorTesting
import TestSupport
import Testing

struct AsyncFetchTests {
  @Test func fetchFlushClearAndPurge() async throws {
    let rig = AsyncRig(countingSource())
    for key in ["a", "b", "c"] { _ = try await rig.paginator.fetch(key: key, pageSize: 1) }
    try await rig.paginator.flush()
    #expect(rig.store.keys == ["a", "b", "c"])
    try await rig.paginator.clear(key: "a")
    #expect(rig.store.keys == ["b", "c"])
    rig.store.fail(.removeAll, with: Broken())
    await #expect(throws: PaginatorError.self) { try await rig.paginator.clear() }
    rig.store.fail(.removeAll, with: nil)
    try await rig.paginator.group.purge()
    #expect(rig.store.keys == [])
  }

  @MainActor @Test func memoryHitNeverLeavesTheMainActor() async throws {
    let paginator = AsyncRig(countingSource()).paginator
    _ = try await paginator.fetch(key: "a", pageSize: 1)
    let otherWorkRan = Box(false)
    DispatchQueue.main.async { otherWorkRan.value = true }
    for _ in 0..<100 { _ = try await paginator.fetch(key: "a", pageSize: 1) }
    #expect(!otherWorkRan.value)
  }

  @Test func cancellationReachesAnAsyncSource() async {
    struct Sleeper: AsyncPaginatorDataSource {
      let firstKey = "a"
      let signals: AsyncStream<String>.Continuation
      func page(for request: PageRequest<Int>) async throws -> PaginatorPage<Int> {
        signals.yield("started")
        // An empty stream that nobody finishes ends only by cancellation.
        let (never, continuation) = AsyncStream<Void>.makeStream()
        for await _ in never {}
        continuation.finish()
        signals.yield("cancelled")
        throw URLError(.cancelled)
      }
    }
    let (signals, continuation) = AsyncStream<String>.makeStream()
    var iterator = signals.makeAsyncIterator()
    let paginator = AsyncRig(Sleeper(signals: continuation)).paginator
    let task = Task { try await paginator.fetch(key: "a", pageSize: 1) }
    #expect(await iterator.next() == "started")
    task.cancel()
    await #expect(throws: CancellationError.self) { try await task.value }
    #expect(await iterator.next() == "cancelled")
  }

  @Test func actorCanBeAStore() async throws {
    actor Store: AsyncPaginatorStore {
      var pages: [PageID: PaginatorPage<Int>] = [:]
      func readPage(for id: PageID) -> PaginatorPage<Int>? { pages[id] }
      func writePage(_ page: PaginatorPage<Int>, for id: PageID) -> PageWriteReceipt {
        pages[id] = page
        return PageWriteReceipt(byteCount: 1)
      }
      func removePage(for id: PageID) { pages[id] = nil }
      func removeAllPages() { pages = [:] }
      func listEntries() -> [PageCacheEntry] {
        pages.map { PageCacheEntry(id: $0, byteCount: 1, requestedAt: $1.requestedAt) }
      }
    }
    let store = Store()
    let source = OffsetDataSource { offset, limit in PageSlice(Array(offset..<offset + limit)) }
    let paginator = CallbackPaginator(dataSource: source, store: store, config: .timeless)
    _ = try await paginator.fetch(key: "0", pageSize: 2)
    try await paginator.flush()
    paginator.trimMemory()
    #expect(try await paginator.fetch(key: "0", pageSize: 2).origin == .store)
    try await paginator.clear(key: "0")
    #expect(await store.pages.isEmpty)
  }

  @Test func aroundGivesTheOtherPagesBeforeItThrows() async {
    let rig = AsyncRig(offsetSource(count: 100))
    rig.source.fail("60", with: Broken())
    let (pages, error) = await rig.paginator.fetchAround(key: "50", pageSize: 10, depthLevel: 2).collect()
    #expect(pages.map(\.key) == ["50", "40", "30"])
    #expect((error as? PaginatorError)?.key == "60")
  }

  @MainActor @Test func pageOnItsWayToATaskDoesNotSurviveAPurge() async {
    let rig = AsyncRig(countingSource())
    rig.source.hold()
    let task = Task { try await rig.paginator.fetch(key: "a", pageSize: 10) }
    await rig.source.waitForRequests(1)
    rig.source.release()
    rig.clock.settle()
    rig.paginator.group.purge { _ in }
    let error = await #expect(throws: PaginatorError.self) { try await task.value }
    #expect(error?.code == .purged)
  }

  @Test func unreadNeighboursDoNotSurviveAPurge() async throws {
    let rig = AsyncRig(CollectionDataSource(0..<100))
    var pages = rig.paginator.fetchAround(key: "50", pageSize: 10).makeAsyncIterator()
    #expect(try await pages.next()?.key == "50")
    rig.clock.settle()
    try await rig.paginator.group.purge()
    let error = await #expect(throws: PaginatorError.self) { try await pages.next() }
    #expect(error?.code == .purged)
    #expect(try await pages.next() == nil)
  }
}
