import PaginatorTesting
import TestSupport
import Testing

struct OffsetSourceTests {
  @Test(arguments: [1, 3, 10, 11, 1000], [false, true])
  func everyRowComesOnceInEitherDirection(cap: Int, checksOverlap: Bool) {
    for givesTotal in [false, true] {
      let make = {
        Rig(offsetSource(count: 47, givesTotal: givesTotal, checksOverlap: checksOverlap) { _ in cap })
      }
      #expect(make().walk().flatMap(\.content) == Array(0..<47))
      for start in [46, 40, 23, 5] {
        let pages = make().walk(from: "\(start)", .backward)
        #expect(pages.dropFirst().reversed().flatMap(\.content) == Array(0..<start))
      }
    }
  }

  @Test func endsOnTheTotalOrElseAnEmptyPage() {
    #expect(Rig(offsetSource(count: 20)).walk().map(\.key) == ["0", "10"])
    #expect(Rig(offsetSource(count: 15, givesTotal: false)).walk().map(\.key) == ["0", "10", "15"])
  }

  @Test func hasMoreOutranksTheTotal() {
    let source = OffsetDataSource<Int> { offset, _, _, completion in
      completion(.success(PageSlice([offset], totalCount: 1, hasMore: offset < 2)))
      return .finished
    }
    #expect(Rig(source).walk().flatMap(\.content) == [0, 1, 2])
  }

  @Test func cappedServerGivesContiguousRowsAround() {
    let events = Rig(offsetSource(count: 1000) { _ in 50 }).around("200", size: 100, depth: 2).value
    #expect(
      events.sorted { $0.distance < $1.distance }.compactMap(\.page).flatMap(\.content) == Array(0..<350))
  }

  @Test func capThatVariesLeavesNoHole() {
    let events = Rig(offsetSource(count: 100) { $0 == 30 ? 4 : 10 }).around("50", depth: 3, .backward).value
    #expect(events.compactMap(\.page).reversed().flatMap(\.content) == Array(20..<60))
  }

  @Test(arguments: [false, true]) func walkingBackFindsThePagesCachedGoingForward(checksOverlap: Bool) {
    let rig = Rig(offsetSource(count: 35, checksOverlap: checksOverlap))
    _ = rig.walk()
    #expect(rig.walk(from: "30", .backward).map(\.origin) == [.memory, .memory, .memory, .memory])
  }

  @Test func overlapCheckReadsTheRowBefore() {
    let pages = Rig(offsetSource(count: 25, checksOverlap: true)).walk()
    #expect(pages.map(\.values.precedingItem) == [nil, 9, 19])
  }

  @Test func fillingAHugePageInlineDoesNotRecurse() {
    let page = Rig(offsetSource(count: 20_000) { _ in 1 }).fetch("0..<10000", size: 10_000).page
    #expect(page?.content == Array(0..<10_000))
  }

  @Test func collectionIsAStableSource() {
    let rig = Rig(CollectionDataSource("abcde"))
    #expect(rig.walk(size: 2).map { String($0.content) } == ["ab", "cd", "e"])
    #expect(Rig(CollectionDataSource(0..<5)).fetch("4", size: 2).page?.prevKey == "2")
    #expect(rig.paginator.keyTraits.isStable)
  }

  @Test func replyCappedToTheOverlapRowIsNotTheEnd() {
    let rig = Rig(offsetSource(count: 30, givesTotal: false, checksOverlap: true) { $0 == 9 ? 1 : .max })
    #expect(rig.walk().flatMap(\.content) == Array(0..<30))
  }

  @Test func capWithNoRoomForTheOverlapRowLeavesNoHoleGoingBack() {
    let rig = Rig(offsetSource(count: 35, checksOverlap: true) { _ in 10 })
    rig.fetch("0")
    #expect(rig.walk(from: "30", .backward).reversed().flatMap(\.content) == Array(0..<35))
  }

  @Test func closureThatCompletesTwiceGivesOnePage() {
    let source = OffsetDataSource<Int> { offset, _, _, completion in
      for _ in 1...2 { completion(.success(PageSlice([offset]))) }
      return .finished
    }
    let contents = Box<[[Int]?]>([])
    _ = source.fetch(PageRequest(key: "0..<2", pageSize: 2)) { contents.append(try? $0.get().content) }
    #expect(contents.value == [[0, 1]])
  }
}
