import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

@Suite struct SlotTests {
  @Test(arguments: Indexing.allCases) func slotLoadsDirectly(indexing: Indexing) {
    let rig = slotted(indexing.table().source)
    #expect(rig.snapshot.slots.count == 1000)
    #expect(rig.snapshot.slots[652] == nil)
    #expect(rig.cost { rig.show(652..<653) } == 1)
    #expect(rig.snapshot.slots[652]?.id == 652)
    #expect(rig.snapshot.slots.compactMap { $0?.id } == rig.ids)
  }

  @Test(arguments: Indexing.allCases) func tallScreenFillsToTheLastRow(indexing: Indexing) {
    let rig = slotted(indexing.table().source)
    rig.show(800..<1000)
    #expect(rig.ids(in: 800..<1000) == Array(800..<1000))
    #expect(rig.snapshot.next.isAtEnd)
  }

  @Test func loadsThatTheReaderHasLeftAreCancelled() {
    let rig = slotted(Indexing.offsets.table().source)
    rig.source.hold()
    for slot in [200, 400, 600] { rig.show(slot..<slot + 1) }
    #expect(rig.source.cancelledKeys == ["200", "400"])
    #expect(rig.source.heldKeys == ["600"])
  }

  @Test func pagesInViewLoadInParallelAndShowAsTheyCome() {
    let rig = slotted(Indexing.offsets.table().source)
    rig.source.hold()
    rig.show(495..<515)
    #expect(rig.source.heldKeys == ["490", "500", "510"])
    rig.release("510")
    rig.release("490")
    #expect(rig.ids(in: 499..<501) == [499, nil])
    #expect(rig.snapshot.slots[510]?.id == 510)
  }

  @Test func pagesAheadArePrefetched() {
    let (_, rig) = slottedTable { $0.prefetch = .fixed(rows: 10) }
    #expect(rig.snapshot.slots[514]?.id == 514)
    #expect(rig.source.requests.last?.isPrefetch == true)
    #expect(rig.snapshot.slots[520] == nil)
  }

  @Test func maxPagesTurnsDistantRowsIntoPlaceholders() {
    let (_, rig) = slottedTable { $0.maxPages = 3 }
    rig.show(900..<910)
    #expect(rig.ids == Array(490..<510) + Array(900..<910))
    #expect(rig.snapshot.slots.count == 1000)
    #expect(rig.cost { rig.show(0..<1) } == 0)
    #expect(rig.snapshot.slots[0]?.id == 0)
  }

  @Test func placeholdersBetweenRowsAreGaps() {
    let (_, rig) = slottedTable()
    let gap = rig.snapshot.gaps.first?.id
    #expect(rig.gapIndices == [10])
    rig.fillGap()
    rig.fillGap(from: .start)
    #expect(rig.ids == Array(0..<20) + Array(480..<510))
    #expect(rig.snapshot.gaps.map(\.id) == [gap])
    rig.fillEveryGap()
    rig.run(.loadNext)
    #expect(rig.ids == Array(0..<520))
  }

  @Test func failureStaysUntilRetry() {
    let (_, rig) = slottedTable()
    rig.source.fail(with: offline)
    rig.show(200..<201)
    #expect(rig.snapshot.gaps.first?.state.error?.code == .sourceFailed)
    rig.source.stopFailing()
    #expect(rig.cost { rig.show(201..<202) } == 0)
    #expect(rig.run(.retry).value)
    #expect(rig.snapshot.slots[200]?.id == 200)
    #expect(rig.snapshot.gaps.allSatisfy { $0.state.error == nil })
  }

  @Test(arguments: [("652", 652), ("0", nil)]) func jumpTellsTheAppWhereToScroll(key: String, slot: Int?) {
    let (_, rig) = slottedTable()
    let version = rig.snapshot.anchorVersion
    rig.run(.jump(to: position(key)))
    #expect(rig.snapshot.anchorSlot == slot)
    #expect(rig.snapshot.anchorVersion != version)
  }

  @Test func jumpToAPageFromBeforeASlideReadsItAgain() {
    let (rows, rig) = slottedTable(.checkedOffsets)
    rig.clock.advance(by: .seconds(1))
    // The total stays the same.
    rows.remove([999])
    rows.prepend([999])
    rig.show(505..<515)
    rig.run(.jump(to: position("0")))
    #expect(rig.ids.first == 999)
    #expect(rig.misplacedIDs(against: rows) == [])
  }

  @Test func cursorsAreRefused() {
    let error = slotted(server(0..<50).cursorSource()).snapshot.refresh.error
    #expect(error?.code == .invalidConfig)
    #expect(error?.reason?.contains("offsets or page numbers") == true)
  }

  @Test(arguments: [nil, -5]) func sourceWithNoTotalIsRefused(total: Int?) {
    let snapshot = slotted(countedSource(50) { total }).snapshot
    #expect(snapshot.refresh.error?.code == .invalidConfig)
    #expect(snapshot.refresh.error?.reason?.contains("totalCount") == true)
    #expect(snapshot.slots.isEmpty)
  }

  @Test func rowsPinnedToEveryReplyAreRefused() {
    let source = OffsetDataSource<Post> { offset, limit, _, completion in
      completion(
        .success(PageSlice(([-1] + (offset..<offset + limit)).map { Post(id: $0) }, totalCount: 100)))
      return .finished
    }
    #expect(slotted(source).snapshot.refresh.error?.code == .invalidPage)
  }

  @Test func hugeTotalCostsNothing() {
    let rig = slotted(countedSource(50) { .max })
    let before = rig.snapshot
    #expect(before.slots.count == .max / 2)
    rig.show(before.slots.count - 1..<before.slots.count)
    #expect(rig.keys.count <= 12)
    #expect(rig.snapshot.slotChanges(since: before).deletes.count == 1)
  }

  @Test(arguments: [20, 58]) func wrongTotalGivesWayToTheRows(total: Int) {
    let rig = slotted(countedSource(50) { total })
    for slot in 0..<60 { rig.show(slot..<slot + 1) }
    #expect(rig.snapshot.slots.map { $0?.id } == Array(0..<50))
  }

  @Test func waveringTotalStillFillsAndComesToRest() {
    let calls = Box(0)
    let rig = slotted(
      countedSource(1000) {
        calls.value += 1
        return 1000 + calls.value % 7
      })
    rig.show(495..<515)
    #expect(rig.ids(in: 495..<515) == Array(495..<515))
    #expect(calls.value < 30)
    #expect(!rig.snapshot.refresh.isLoading)
  }

  @Test func emptyFeedIsAnEmptyResultUntilItGrows() {
    let rows = server([])
    let rig = slotted(rows.offsetSource())
    #expect(rig.snapshot.isEmptyResult)
    rows.append([1, 2])
    rig.invalidate()
    #expect(rig.ids(in: 0..<2) == [1, 2])
  }

  @Test func withoutPlaceholdersSlotsAreTheItems() {
    let rig = ListRig(server(0..<50).cursorSource(), size: 10) { config, _ in
      config.prefetch = .fixed(rows: 2)
    }
    rig.run(.start)
    rig.show(9..<10)
    #expect(rig.snapshot.slots.map { $0?.id } == Array(0..<20))
  }

  @Test func switchKeepsSlotsUntilTheNewFeedArrives() {
    let (_, rig) = slottedTable()
    let other = ListRig(server(2000..<2030).offsetSource(), size: 10, clock: rig.clock)
    other.source.hold("0")
    rig.list.switchTo(other.paginator, keepingRows: true) {}
    rig.clock.settle()
    #expect(rig.snapshot.slots[500]?.id == 500)
    other.release()
    #expect(rig.snapshot.slots.count == 30)
    #expect(rig.snapshot.slots[0]?.id == 2000)
  }

  @Test func purgeLeavesNoSlot() {
    let (_, rig) = slottedTable()
    rig.paginator.group.purge { _ in }
    rig.clock.settle()
    #expect(rig.snapshot.slots.isEmpty)
    #expect(rig.snapshot.refresh.error?.code == .purged)
  }

  @Test(arguments: [Indexing.offsets, .cappedPageNumbers]) func tallScreenFillsWhereTheListOpens(
    indexing: Indexing
  ) {
    let rig = slotted(indexing.table().source) { $0.maxPages = 12 }
    rig.clock.advance(by: .seconds(1))
    rig.show(0..<100)
    #expect(rig.ids(in: 0..<100) == Array(0..<100))
  }

  @Test func shortJumpLoadsNothingOnTheWay() {
    let rig = slotted(Indexing.offsets.table().source)
    rig.show(0..<5)
    rig.show(55..<60)
    #expect(rig.keys == ["0", "50"])
  }
}
