import PaginatorTesting
import TestSupport
import Testing

/// What becomes of the stored page when a newer one is not written over it.
struct UnwrittenPageTests {
  let rig = Rig(hasStore: true) { $0.maxPendingWrites = 1 }

  init() { rig.fetch("a") }

  @Test(arguments: [false, true]) func olderPageDoesNotPassAsFreshAfterAFailedWrite(deleteFails: Bool) {
    rig.store.fail(.write, with: Broken())
    if deleteFails { rig.store.fail(.remove, with: Broken()) }
    rig.fetch("a", policy: .reload)
    rig.paginator.trimMemory()
    #expect((deleteFails ? rig : rig.relaunched()).fetch("a").content == [3])
  }

  @Test func olderPageDoesNotPassAsFreshAfterADroppedWrite() {
    rig.store.hold(.write)
    for key in ["running", "a", "b"] { rig.fetch(key, policy: .reload) }
    rig.releaseStore(.write)
    #expect(rig.store.keys == ["b", "running"])
  }

  @Test func expiredPageStaysForOfflineUse() {
    rig.clock.advance(by: .seconds(400))
    rig.store.fail(.write, with: Broken())
    rig.fetch("a")
    #expect(rig.relaunched().fetch("a", policy: .cacheOnly).content == [1])
  }

  @Test func storeThatCanMarkItsPagesLosesNone() {
    var config = PaginatorConfig()
    config.clock = rig.clock
    let paginator = CallbackPaginator(
      dataSource: countingSource(), store: MarkingStore(base: rig.store), config: config)
    for operation in [InMemoryPageStore<Int>.Operation.read, .write] {
      rig.store.fail(operation, with: Broken())
    }
    paginator.fetch(key: "a", pageSize: 10) { _ in }
    rig.clock.settle()
    #expect(rig.store.pages.values.map(\.isStale) == [true])
  }

  @Test func clearingAKeyDeletesWhatItCanOfAStoreThatCannotBeListed() {
    rig.store.fail(.entries, with: Broken())
    #expect(
      rig.completing { rig.paginator.clear(key: "a", completion: $0) }.value?.error?.code == .storeFailed)
    #expect(rig.store.keys == [])
  }
}
