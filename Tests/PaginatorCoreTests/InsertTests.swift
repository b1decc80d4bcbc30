import PaginatorTesting
import TestSupport
import Testing

struct InsertTests {
  @Test(arguments: [PageDirection.forward, .backward])
  func insertedRowsAreInThePageInOrder(direction: PageDirection) {
    let rig = ChatRig()
    rig.fetch()
    rig.receive(10..<200, toward: direction)
    let expected = direction == .forward ? Array(0..<200) : (10..<200).reversed() + (0..<10)
    #expect(rig.cachedIDs == expected)
    #expect(rig.relaunched.cachedIDs == expected)
  }

  @Test func pageReadFromPiecesHasTheMetadataOfAnyEditedPage() {
    let rig = ChatRig.grown()
    #expect(rig.relaunched.cached?.metadata == rig.cached?.metadata)
  }

  @Test(arguments: [PageDirection.forward, .backward], [false, true])
  func workGrowsInStepWithTheInserts(direction: PageDirection, hasStore: Bool) {
    func work(for count: Int) -> Int {
      let rig = ChatRig(hasStore: hasStore)
      rig.fetch()
      rig.receive(10..<10 + count, toward: direction)
      return rig.store.rowCount.value + rig.lookCount.value
    }
    #expect(work(for: 2000) <= 15 * work(for: 200))
  }

  @Test func insertsThatAReplyHasMissedShareOneScan() {
    let rig = ChatRig(hasStore: false)
    rig.source.hold()
    let reply = rig.fetch()
    rig.receive(10..<1000)
    rig.source.release()
    rig.clock.settle()
    #expect(reply.value?.content.map(\.id) == Array(0..<1000))
    #expect(rig.lookCount.value < 10_000)
  }

  @Test(arguments: [3, 50, 199], [false, true])
  func knownIDIsUpdatedWhereItIs(id: Int, afterRelaunch: Bool) {
    let rig = afterRelaunch ? ChatRig.grown().relaunched : ChatRig.grown()
    rig.insert(Message(id: id, text: "again"))
    let expected = (0..<200).map { Message(id: $0, text: $0 == id ? "again" : "") }
    #expect(rig.cached?.content == expected)
    #expect(rig.relaunched.cached?.content == expected)
  }

  @Test func insertsThatIdentifyItemsDifferentlyAreEachJudgedTheirOwnWay() {
    let rig = ChatRig.grown()
    rig.insert(Message(id: 200, text: "a"))
    rig.clock.settle()
    rig.paginator.insertIntoCachedPages(Message(id: 201, text: "a"), toward: .forward, id: \.text) { _ in true
    }
    #expect(rig.cachedIDs == (0..<200) + [201])
    #expect(rig.relaunched.cachedIDs == (0..<200) + [201])
  }

  @Test func insertedRowIsFoundInTheStore() {
    let rig = ChatRig.grown().relaunched
    let found = Box<Message?>(nil)
    rig.paginator.findCachedItem(where: { $0.id == 150 }, completion: { found.value = $0 })
    rig.clock.settle()
    #expect(found.value?.id == 150)
  }

  enum Ending: CaseIterable {
    case clearKey, clear, purge, newerReply, transform, invalidation, eviction
  }

  @Test(arguments: Ending.allCases, [false, true])
  func noPieceOutlivesItsPage(ending: Ending, afterRelaunch: Bool) {
    let limit = { (config: inout PaginatorConfig) in config.storeEvictionStrategy = .lru(maxPages: 1) }
    let first = ChatRig.grown(configure: limit)
    let rig = afterRelaunch ? ChatRig(store: first.store, configure: limit) : first
    switch ending {
    case .clearKey: rig.paginator.clear(key: "live")
    case .clear: rig.paginator.clear()
    case .purge: rig.paginator.group.purge { _ in }
    case .newerReply: rig.fetch(policy: .reload)
    case .transform: rig.paginator.transformCachedPages { $0.content.filter { $0.id != 150 } }
    case .invalidation: rig.paginator.invalidate()
    case .eviction:
      rig.clock.advance(by: .seconds(1))
      rig.fetch("other")
    }
    rig.clock.settle()
    #expect(rig.store.pieces == [])
  }

  @Test func piecesCountAsOnePageInTheStore() {
    let rig = ChatRig.grown { $0.storeEvictionStrategy = .lru(maxPages: 2) }
    rig.fetch("other")
    #expect(rig.relaunched.cachedIDs == Array(0..<200))
  }

  @Test(arguments: [false, true]) func piecesCountTowardTheStoresBytes(afterRelaunch: Bool) {
    let limit = { (config: inout PaginatorConfig) in config.storeEvictionStrategy = .lru(maxBytes: 200) }
    let first = ChatRig.grown(configure: limit)
    let rig = afterRelaunch ? ChatRig(store: first.store, configure: limit) : first
    rig.clock.advance(by: .seconds(1))
    rig.fetch("other")
    #expect(rig.store.base.keys == ["other"])
  }

  @Test(arguments: [200, 201]) func insertedRowsCountTowardMemorysBytesAtOnce(rowCount: Int) {
    let events = PaginatorEventRecorder()
    let rig = ChatRig(hasStore: false) {
      $0.analytics = events
      $0.inMemoryEvictionStrategy = .lru(maxBytes: 200 * MemoryLayout<Message>.stride)
    }
    rig.fetch()
    rig.receive(10..<rowCount)
    // A read would bring the cost up to date by itself.
    #expect(events.events(.eviction).count == rowCount - 200)
  }

  @Test(arguments: [Ending.clearKey, .newerReply, .eviction]) func insertIsLetGoWithItsPage(ending: Ending) {
    let rig = ChatRig(hasStore: false)
    rig.fetch()
    weak var captured: Box<Bool>?
    do {
      let isAtEdge = Box(true)
      captured = isAtEdge
      rig.paginator.insertIntoCachedPages(Message(id: 10), toward: .forward, id: \.id) { _ in isAtEdge.value }
    }
    rig.clock.settle()
    switch ending {
    case .clearKey: rig.paginator.clear(key: "live")
    case .newerReply: rig.fetch(policy: .reload)
    default: rig.paginator.trimMemory()
    }
    rig.clock.settle()
    #expect(captured == nil)
  }

  @Test func pageWithTheLongestKeyStaysOneRecord() {
    let rig = ChatRig()
    let key = String(repeating: "k", count: 8192)
    rig.fetch(key)
    for id in 0..<100 {
      rig.paginator.insertIntoCachedPages(Message(id: id), toward: .forward, id: \.id) { _ in true }
    }
    rig.clock.settle()
    #expect(rig.store.base.keys == [key])
  }
}
