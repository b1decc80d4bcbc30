import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

struct StateTests {
  @Test func notStartedLoadingEmptyAndRefreshingAreToldApart() {
    let rig = ListRig(server([]).cursorSource(), size: 2)
    rig.run(.start, .refresh)
    let states = rig.history.value.map { [$0.hasLoaded, $0.refresh.isLoading, $0.isEmptyResult] }
    #expect(
      states == [
        [false, false, false], [false, true, false], [true, false, true], [true, true, true],
        [true, false, true],
      ])
  }

  @Test func rowsTotalAndErrorCoexist() {
    let rig = ListRig(server(1...5).offsetSource(), size: 2)
    rig.source.fail("2", with: Broken())
    rig.run(.start, .loadNext)
    #expect(rig.ids == [1, 2])
    #expect(rig.snapshot.totalCount == 5)
    #expect(rig.snapshot.next.error?.underlyingError is Broken)
    #expect(rig.snapshot.previous.isAtEnd && rig.snapshot.next.hasMore && rig.snapshot.refresh.error == nil)
  }

  @Test func badSettingsAreErrorsThatNameThem() {
    let zeroPages = ListRig(server(1...5).offsetSource(), size: 2) { list, _ in list.maxPages = 0 }
    zeroPages.run(.start)
    #expect(zeroPages.snapshot.refresh.error?.description.contains("maxPages") == true)
    let negativeSize = ListRig(server(1...5).offsetSource(), size: .min)
    negativeSize.run(.start, .refreshInPlace, .loadNext)
    #expect(negativeSize.snapshot.refresh.error?.code == .invalidPageSize)
  }

  @Test func rowPushedOntoTheNextPageIsNotRepeated() {
    let posts = server([5, 4, 3, 2, 1])
    let rig = ListRig(posts.offsetSource(), size: 2)
    rig.run(.start)
    posts.prepend([6])
    rig.run(.loadNext)
    #expect(rig.ids == [5, 4, 3])
    rig.run(.loadNext)
    #expect(rig.keys == ["0", "2", "4"])
  }

  static let policies: [(PagedDuplicatePolicy<Post>, [Int], String)] = [
    (.replace, [1, 2, 3, 4, 5], "second"), (.keepFirst, [1, 2, 3, 4, 5], "first"),
    (.moveToEnd, [1, 3, 2, 5, 4], "second"),
    (.merge { Post(id: $0.id, title: $0.title + $1.title) }, [1, 2, 3, 4, 5], "firstsecond"),
  ]

  @Test(arguments: policies) func repeatedItemFollowsThePolicy(
    policy: PagedDuplicatePolicy<Post>, ids: [Int], title: String
  ) {
    let rig = ListRig(
      scripted(Box(["first": ([1, 2, 3], "second"), "second": ([4, 2, 5, 4], nil)])), size: 3,
      duplicates: policy)
    rig.run(.start, .loadNext)
    #expect(rig.ids == ids)
    #expect(rig[2]?.title == title)
  }

  @Test func overlappingPageBringsNewValues() {
    let rig = ListRig(scripted(Box(["first": (Array(1...7), "new"), "new": (Array(6...9), nil)])), size: 7)
    rig.run(.start, .loadNext)
    #expect(rig.ids == Array(1...9))
    #expect(rig.snapshot.items.filter { $0.title == "new" }.map(\.id) == [6, 7, 8, 9])
  }

  @Test func emptyPageIsPassedAndACycleIsReported() {
    let rig = ListRig(scripted(Box(["first": ([1], "k1"), "k1": ([], "k2"), "k2": ([2], "k1")])), size: 1)
    rig.run(.start, .loadNext)
    #expect(rig.ids == [1, 2])
    rig.run(.loadNext)
    #expect(rig.snapshot.next.error?.code == .keyCycle)
  }

  @Test func purgeEmptiesTheListAtOnceAndForGood() {
    let rig = ListRig(server(1...9).cursorSource(), size: 2)
    rig.run(.start)
    rig.source.hold()
    let loading = rig.run(.loadNext)
    rig.paginator.group.purge { _ in }
    #expect(rig.ids == [] && loading.value)
    rig.release()
    rig.run(.retry)
    #expect(rig.ids == [] && rig.snapshot.refresh.error?.code == .purged)
  }
}
