import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

struct JoinTests {
  @Test(arguments: [0, 1, 2]) func rowThatSlidPastTheJoinIsShown(style: Int) {
    let posts = server(1...8)
    let sources: [any PaginatorDataSource<Post>] = [
      posts.offsetSource(), posts.offsetSource(checksOverlap: true, reportsTotal: false),
      posts.pageNumberSource(),
    ]
    let rig = ListRig(sources[style], size: 4)
    rig.run(.start)
    posts.remove([2])
    rig.loadToEnd()
    #expect(rig.ids == Array(1...8) && rig.snapshot.gaps.isEmpty)
  }

  @Test(arguments: [false, true]) func localRemovalIsEvidenceEnough(relaunches: Bool) {
    let posts = server(1...6)
    let first = ListRig(posts.offsetSource(reportsTotal: false), size: 3)
    first.run(.start)
    posts.remove([2])
    first.list.remove(2)
    let rig = relaunches ? first.relaunched() : first
    rig.run(.start)
    rig.loadToEnd()
    #expect(rig.ids == [1, 3, 4, 5, 6] && rig.snapshot.gaps.isEmpty)
  }

  @Test func readingAgainDoesNotUndoALocalRemoval() {
    let rig = ListRig(server(1...6).offsetSource(), size: 3)
    rig.run(.start)
    rig.list.remove(2)
    rig.run(.loadNext)
    #expect(rig.ids == [1, 3, 4, 5, 6])
  }

  @Test func overlapCheckSeesADeleteMaskedByAnInsert() {
    let posts = server(1...6)
    let rig = ListRig(posts.offsetSource(), size: 3)
    rig.run(.start)
    posts.remove([1])
    posts.append([7])
    rig.loadToEnd()
    #expect(rig.ids == Array(1...7))
  }

  @Test func windowPushedFarAlongIsFoundAgain() {
    let posts = server(1...9)
    let rig = ListRig(posts.offsetSource(checksOverlap: true), size: 3)
    rig.run(.start)
    posts.prepend(101...110)
    rig.load(pages: 4)
    #expect(rig.ids == Array(1...9) && rig.snapshot.gaps.isEmpty)
  }

  @Test func rankedFeedsNewRowsAreNeverHiddenAboveTheReader() {
    let pages = [[1, 2, 3], [1, 4, 2]]
    let source = PageNumberDataSource<Post> { page, _, _, completion in
      completion(.success(PageSlice(pages[page - 1].map { Post(id: $0) }, totalPages: 2)))
      return .finished
    }
    let rig = ListRig(source, size: 3)
    rig.run(.start, .loadNext)
    #expect(rig.ids == [1, 2, 3, 4])
  }

  @Test func searchThatFailsKeepsTheRowsAndIsRetried() {
    let posts = server(1...100)
    let rig = ListRig(posts.offsetSource(), size: 5)
    rig.load(pages: 6)
    posts.remove(1...20)
    rig.source.fail("8", with: offline, times: 1)
    rig.run(.loadNext)
    #expect(rig.ids == Array(1...30) && rig.snapshot.next.error != nil)
    rig.run(.retry)
    rig.loadToEnd()
    #expect(rig.ids == Array(1...100) && rig.snapshot.gaps.isEmpty)
  }

  @Test func cachedPageOlderThanItsNeighbourIsFetchedAgain() {
    let posts = server([6, 5, 4, 3])
    let rig = ListRig(posts.offsetSource(reportsTotal: false), size: 2)
    rig.run(.start, .loadNext)
    posts.prepend([7])
    rig.run(.refresh)
    let next = rig.relaunched()
    next.run(.start, .loadNext)
    #expect(next.ids == [7, 6, 5, 4] && next.keys == ["2"])
  }

  @Test(arguments: [false, true]) func offlineJoinsWhatItHasAndSaysWhere(usesOffsets: Bool) {
    let posts = server(1...20)
    let first =
      usesOffsets
      ? ListRig(posts.offsetSource(checksOverlap: true), size: 2) : ListRig(posts.cursorSource(), size: 2)
    first.load(pages: 5)
    first.run(.refresh)
    first.clock.advance(by: .seconds(3600))
    let rig = first.relaunched(isOffline: true)
    rig.load(pages: 5)
    #expect(rig.ids == Array(1...10) && rig.snapshot.gaps.map(\.index) == [2])
  }

  @Test(arguments: [false, true]) func distantRowsAreNeverShownAsContinuous(isOffline: Bool) {
    let posts = server((1...12).reversed())
    let rig = ListRig(posts.offsetSource(reportsTotal: false), size: 2)
    rig.run(.start, .loadNext)
    posts.prepend(13...30)
    rig.run(.refresh)
    if isOffline { rig.source.fail(with: offline) }
    rig.run(.loadNext)
    #expect(rig.ids == (isOffline ? [30, 29, 10, 9] : [30, 29, 28, 27]))
    #expect(rig.snapshot.gaps.map(\.index) == (isOffline ? [2] : []))
  }

  /// After a removal, only the source could show that pages with no overlap still meet.
  @Test(arguments: [false, true]) func storedPagesThatCannotBeConfirmedShowOfflineBeyondGaps(
    usesOffsets: Bool
  ) {
    let posts = server(1...30)
    let (store, clock) = (InMemoryPageStore<Post>(), ManualPaginatorClock(mode: .stepped))
    // Version 1 stored its offset pages with no overlap.
    let old: any PaginatorDataSource<Post> =
      usesOffsets ? posts.offsetSource(checksOverlap: false) : posts.pageNumberSource()
    let first = ListRig(old, size: 10, store: store, clock: clock)
    first.run(.start, .loadNext, .loadNext)
    posts.remove([5])
    first.list.remove(5)
    clock.settle()

    let new: any PaginatorDataSource<Post> = usesOffsets ? posts.offsetSource() : old
    let rig = ListRig(new, size: 10, store: store, clock: clock)
    rig.source.fail(with: offline)
    rig.run(.start, .loadNext, .loadNext)
    #expect(rig.ids == Array(1...4) + Array(6...30))
    #expect(rig.snapshot.gaps.map(\.index) == [9, 19])

    rig.source.stopFailing()
    for gap in rig.snapshot.gaps { rig.run(.fill(gap.id)) }
    #expect(rig.ids == posts.items.map(\.id) && rig.snapshot.gaps.isEmpty)
  }

  @Test func noLastingRowIsLostInAThousandScrolls() async {
    await forEachSeed(in: 0..<1000) { seed in
      var random = SeededRandom(seed: seed)
      let posts = server(0..<40)
      let (size, isForward) = (2 + random.int(below: 6), seed.isMultiple(of: 2))
      let (reportsTotal, maxPages) = (random.chance(0.5), random.chance(0.3) ? 3 : nil)
      let rig = ListRig(posts.offsetSource(checksOverlap: true, reportsTotal: reportsTotal), size: size) {
        list, config in
        list.maxPages = maxPages
        config.attemptTimeout = nil
      }
      rig.run(.start(at: position(isForward ? "0" : "39")))
      var nextID = 40
      for _ in 0..<200 where isForward ? rig.snapshot.next.hasMore : rig.snapshot.previous.hasMore {
        for _ in 0..<random.int(below: 4) {
          let items = posts.items
          let index = random.int(below: items.count)
          if random.chance(0.5) {
            posts.insert(Post(id: nextID), at: index)
          } else {
            posts.remove([items[index].id])
          }
          nextID += 1
        }
        rig.run(isForward ? .loadNext : .loadPrevious)
      }
      let seen = Set(rig.history.value.flatMap(\.items).map(\.id))
      let lost = posts.items.map(\.id).filter { $0 < 40 && !seen.contains($0) }
      // With pages this short, a change can leave no two rows to meet.
      let hasShownGap = rig.history.value.contains { !$0.gaps.isEmpty }
      #expect(lost == [] || hasShownGap, "seed \(seed)")
      #expect((isForward ? rig.snapshot.next : rig.snapshot.previous).isAtEnd, "seed \(seed)")
    }
  }

  @Test func backwardPageThatTheServerCutsShortLeavesNoHole() {
    let source = OffsetDataSource<Post> { offset, limit, _, completion in
      let ids = (offset..<offset + limit).prefix(offset < 10 ? 3 : limit)
      completion(.success(PageSlice(ids.map { Post(id: $0) }, totalCount: 20)))
      return .finished
    }
    let rig = ListRig(source, size: 5)
    rig.run(.start(at: position("10")), .loadPrevious)
    #expect(rig.ids.count > 5 && rig.ids == Array(15 - rig.ids.count..<15))
  }

  @Test func olderPageDoesNotChangeARowThatItRepeats() {
    let rig = ListRig(scripted(Box(["first": ([1, 2], "k"), "k": ([2, 3], nil)])), size: 2)
    rig.run(.start, .loadNext, .refresh)
    rig.source.fail(with: offline)
    rig.run(.loadNext)
    #expect(rig.ids == [1, 2, 3] && rig[2]?.title == "first")
  }
}
