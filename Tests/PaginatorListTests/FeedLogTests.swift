import Foundation
@_spi(Siblings) import PaginatorCore
import PaginatorFileStore
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// The edits of a list that shares nothing, in its paginator's store.
struct FeedLogTests {
  let clock = ManualPaginatorClock(mode: .stepped)
  let store = InMemoryPageStore<Post>()
  let posts = server(1...20)

  var records: [PaginatorPage<Post>] { store.pages.filter(\.key.isLocalRecord).map(\.value) }

  init() { launch().load(pages: 10) }

  func launch(on other: (any PaginatorStore<Post>)? = nil, isOffline: Bool = false) -> ListRig {
    let rig = ListRig(posts.cursorSource(), size: 2, store: other ?? store, clock: clock)
    if isOffline { rig.source.fail(with: offline) }
    rig.run(.start)
    return rig
  }

  func flush(_ rig: ListRig) -> PaginatorError? {
    let error = Box<PaginatorError?>(nil)
    rig.paginator.flush { error.value = $0.error }
    clock.settle()
    return error.value
  }

  @Test func editTouchesNoPage() {
    let rig = launch(isOffline: true)
    let calls = store.log.calls.count
    rig.list.update(1) { $0.likes = 1 }
    rig.list.insert(Post(id: 0), at: .start)
    #expect(flush(rig) == nil)
    #expect(store.log.calls.dropFirst(calls).allSatisfy { $0.id?.isLocalRecord == true })
    #expect(launch().snapshot.items.map(\.likes) == [0, 1, 0])
  }

  @Test func firstRowsWaitOnlyForTheirOwnEdits() {
    let first = launch()
    for id in 1...320 { first.list.replace(id, with: Post(id: id, likes: 1)) }
    clock.settle()
    let rig = ListRig(posts.cursorSource(), size: 2, store: store, clock: clock)
    let (before, reads) = (store.calls(of: .read).count, Box<Int?>(nil))
    let observation = rig.list.observe { [store] in
      if !$0.items.isEmpty { reads.value = reads.value ?? store.calls(of: .read).count - before }
    }
    defer { observation.cancel() }
    rig.run(.start)
    // The page, the index and one of 20 shelves.
    #expect(reads.value == 3 && rig[1]?.likes == 1)
  }

  @Test func whatIsStoredIsBounded() {
    let rig = launch(isOffline: true)
    for id in 100..<3000 {
      rig.list.insert(Post(id: id), at: .start)
      rig.list.update(id) { $0.likes = 1 }
    }
    clock.settle()
    #expect(records.map(\.content.count).reduce(0, +) < 5000)
    let next = launch(isOffline: true)
    #expect(next.ids.first == 2999 && next.ids.count < 2900 && next.snapshot.isStale)
  }

  @Test func manyLaunchesLeaveFewRecords() {
    for id in 100..<140 {
      launch().list.remove(id)
      clock.settle()
    }
    #expect(records.count <= 20)
  }

  @Test func twoPaginatorsOnOneStoreKeepEachOthersEdits() {
    let (first, second) = (launch(), launch())
    first.list.update(1) { $0.likes = 1 }
    clock.settle()
    second.list.update(2) { $0.likes = 2 }
    clock.settle()
    #expect(launch().snapshot.items.map(\.likes) == [1, 2])
  }

  @Test func idsNeedNotBeCodable() {
    struct Key: Hashable { let id: Int }
    func open() -> PagedList<Post, Key> {
      let rig = launch(isOffline: true)
      let list = PagedList(rig.paginator, id: { Key(id: $0.id) }, pageSize: 2)
      for _ in 0..<3 {
        list.perform(.loadNext)
        clock.settle()
      }
      return list
    }
    let list = open()
    for _ in 0..<2 { list.remove(Key(id: 1)) }
    list.dismiss(Key(id: 2))
    list.move(Key(id: 3), to: .after(Key(id: 5)))
    list.replace(Key(id: 4), with: Post(id: 40))
    clock.settle()
    let snapshot = open().snapshot
    #expect(snapshot.items.map(\.id) == [40, 5, 3, 6, 7, 8])
    #expect(!snapshot.isStale)
  }

  @Test func clearTakesTheEditsWithThePages() {
    let rig = launch()
    rig.list.update(1) { $0.likes = 1 }
    rig.paginator.clear()
    clock.settle()
    #expect(store.keys == [])
    rig.run(.refresh)
    rig.list.remove(2)
    clock.settle()
    #expect(Array(launch().snapshot.items) == [Post(id: 1)])
  }

  @Test func limitOnPagesSparesTheEdits() {
    let rig = ListRig(posts.cursorSource(), size: 2, clock: clock) {
      $1.storeEvictionStrategy = .fifo(maxPages: 1)
    }
    rig.run(.start)
    rig.list.remove(3)
    rig.load(pages: 3)
    #expect((rig.store as? InMemoryPageStore<Post>)?.pages.keys.count(where: \.isLocalRecord) == 2)
  }

  @Test(arguments: [false, true]) func pageThatLacksAnUnsavedEditDoesNotPassAsFresh(canMark: Bool) {
    let rig = launch(on: canMark ? MarkingStore(base: store) : store)
    store.fail(.write, with: Broken())
    rig.list.update(1) { $0.likes = 1 }
    #expect(flush(rig)?.code == .storeFailed)
    // Only its own page is ever deleted.
    #expect(store.pages.count == (canMark ? 10 : 9))
    let next = launch(isOffline: true).snapshot
    #expect(canMark ? next.isStale : next.items.isEmpty)
  }

  @Test(arguments: [false, true]) func savedEditThatLacksALaterOneIsNoBaseForAThird(canMark: Bool) {
    let used: any PaginatorStore<Post> = canMark ? MarkingStore(base: store) : store
    let rig = launch(on: used)
    if canMark {
      rig.list.insert(Post(id: 0), at: .start)
      #expect(flush(rig) == nil)
    }
    rig.list.update(1) { $0.likes = 1 }
    #expect(flush(rig) == nil)
    store.fail(.write, with: Broken())
    rig.list.update(1) { $0.likes = 2 }
    #expect(flush(rig) != nil)
    store.fail(.write, with: nil)
    clock.advance(by: canMark ? .milliseconds(10) : .seconds(1))

    let next = ListRig(posts.cursorSource(), size: 2, store: used, clock: clock)
    next.source.hold()
    next.run(.start)
    // Any edit has the saved ones read.
    if canMark { next.list.remove(20) } else { next.list.insert(Post(id: 0), at: .start) }
    clock.settle()
    next.list.update(1) { $0.title = "Third" }
    posts.updateAll { $0.likes = 2 }
    next.release()
    #expect(next[1]?.likes == 2)
  }

  @Test(arguments: [InMemoryPageStore<Post>.Operation.read, .write])
  func failedSaveIsMadeGoodByTheNextFlush(failing: InMemoryPageStore<Post>.Operation) {
    let rig = launch(on: MarkingStore(base: store))
    store.fail(failing, with: Broken())
    rig.list.remove(1)
    #expect(flush(rig) != nil)
    store.fail(failing, with: nil)
    #expect(flush(rig) == nil)
    #expect(launch(isOffline: true).ids == [2])
  }

  enum Damage: CaseIterable { case lost, behind, garbled }

  @Test(arguments: Damage.allCases) func damagedShelfMakesOlderPagesStale(damage: Damage) throws {
    launch().list.remove(1)
    clock.advance(by: .seconds(1))
    let id = try #require(store.pages.keys.first { $0.isLocalRecord && $0 != .rootRecord })
    let name = damage == .behind ? "version" : "edits"
    store.pages[id] = damage == .lost ? nil : store.pages[id]?.with { $0.metadata[name] = "0" }
    #expect(launch(isOffline: true).snapshot.isStale)
    _ = launch()
    clock.advance(by: .seconds(1))
    #expect(launch().keys == [])
  }

  /// Apps have this text on disk, so it must always open.
  @Test func storedFormOpens() {
    let edits = """
      [{"id":{"json":"1"},"edited":800000001,"asOf":800000001,"isInDoubt":false},
       {"id":{"item":0},"value":0,"edited":800000002,"asOf":800000002,"isInDoubt":false,
        "place":{"isMove":false,"isForward":false,"edge":{"sourceLeadsThisWay":true,"keys":[]}}},
       {"id":{"item":1},"value":1,"edited":800000003,"asOf":800000003,"isInDoubt":false,
        "place":{"isMove":false,"isForward":true,"neighbour":{"json":"1"}}}]
      """
    store.pages[PageID(key: "paginator.edits/a", pageSize: 16)] = PaginatorPage(
      content: [Post(id: 30), Post(id: 31)], key: "", metadata: ["edits": edits, "version": "1"])
    store.pages[.rootRecord] = PaginatorPage(
      content: [], key: "", metadata: ["paginator.edits/a": "1 ***", "forgottenUntil": "0"])
    clock.advance(by: .seconds(5))
    #expect(launch().ids == [30, 31, 2])
  }

  @Test func paginatorThatIsMadeAtOnceSeesTheLastOnesEdit() throws {
    let folder = try ScratchFolder()
    let disk = try PageDirectory(at: folder.url, maxBytes: 1_000_000)
    let old = launch(on: disk.store(for: Post.self, scope: []))
    old.list.remove(1)
    // Its own clock lets the new one run while the old one's save is still queued.
    let new = ListRig(posts.cursorSource(), size: 2, store: disk.store(for: Post.self, scope: []))
    new.run(.start)
    clock.settle()
    new.clock.settle()
    #expect(new.ids == [2])
  }

  @Test func fullDirectoryKeepsTheIndexAsLongAsAnyPage() async throws {
    let folder = try ScratchFolder()
    let disk = try PageDirectory(at: folder.url, maxBytes: 100_000)
    let store = disk.store(for: Post.self, scope: [])
    let paginator = CallbackPaginator(dataSource: server(1...200).offsetSource(), store: store)
    let list = PagedList(paginator, pageSize: 2)
    await list.start()
    list.remove(1)
    for _ in 0..<60 {
      try await paginator.flush()
      await list.loadNext()
    }
    let ids = try await withCheckedThrowingContinuation { continuation in
      store.entries { continuation.resume(with: $0.map { $0.map(\.id) }) }
    }
    #expect(ids.count < 40 && ids.contains(.rootRecord))
  }

  @Test func pageThatGainedARowIsOutdatedWhenItsRemovalCannotBeSaved() {
    let rig = launch()
    rig.list.insert(Post(id: 30), at: .after(1))
    #expect(flush(rig) == nil)
    store.fail(.write, with: Broken())
    rig.list.remove(30)
    #expect(flush(rig) != nil)
    #expect(launch(isOffline: true).ids == [])
  }

  @Test func saveStopsAtItsFirstFailure() {
    let rig = launch()
    store.fail(.write, with: Broken())
    let before = store.calls(of: .write).count
    rig.list.update(1) { $0.likes = 1 }
    clock.settle()
    #expect(store.calls(of: .write).count == before + 1)
  }

  @Test func storeThatCouldNotBeReadIsReadWithTheNextSave() {
    launch().list.remove(1)
    clock.advance(by: .seconds(1))
    store.fail(.read, with: Broken())
    let rig = launch()
    store.fail(.read, with: nil)
    rig.list.remove(2)
    #expect(flush(rig) == nil)
    let reads = store.calls(of: .read).compactMap(\.self)
    #expect(reads.last.map { $0.isLocalRecord && $0 != .rootRecord } == true)
  }

  @Test(arguments: [false, true]) func savedEditIsInDoubtIfALaterOneIsLost(isReadFirst: Bool) throws {
    let first = launch()
    first.list.replace(9, with: Post(id: 9, likes: 1))
    first.list.replace(10, with: Post(id: 10, likes: 1))
    clock.advance(by: .seconds(1))
    let shelf = try #require(store.pages.keys.first { $0.isLocalRecord && $0 != .rootRecord })
    // Shelves are read in the order of their names.
    let lost = isReadFirst ? "paginator.edits/~" : "paginator.edits/-"
    store.pages[.rootRecord] = store.pages[.rootRecord]?.with { $0.metadata[lost] = $0.metadata[shelf.key] }
    let rig = launch(isOffline: true)
    rig.list.move(9, to: .start)
    rig.clock.settle()
    #expect(rig.ids.first == 9 && rig.snapshot.isStale)
  }

  @Test func editsThatAFailedSaveHasDeletedAreSavedAgain() {
    let first = launch()
    for id in [1, 3] { first.list.replace(id, with: Post(id: id, likes: 1)) }
    clock.advance(by: .seconds(1))
    let rig = launch()
    store.fail(.write, with: Broken())
    rig.list.update(1) { $0.likes = 2 }
    #expect(flush(rig) != nil)
    store.fail(.write, with: nil)
    #expect(flush(rig) == nil)
    #expect(records.flatMap(\.content).contains(Post(id: 3, likes: 1)))
  }
}
