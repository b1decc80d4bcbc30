import PaginatorTesting
import TestSupport
import Testing

struct PageNumberSourceTests {
  enum Ending: CaseIterable { case rows, pages, flag, emptyPage }

  /// Unless it ends on an empty page, the server fails past the end, as many do.
  func rig(count: Int, cap: Int, ending: Ending, firstPage: Int = 1) -> Rig<Int> {
    Rig(
      PageNumberDataSource(firstPage: firstPage) { page, size, _, completion in
        let size = min(size, cap)
        let start = (page - firstPage) * size
        var slice = PageSlice(Array((0..<count).dropFirst(start).prefix(size)))
        if ending == .rows { slice.totalCount = count }
        if ending == .pages { slice.totalPages = (count + size - 1) / size }
        if ending == .flag { slice.hasMore = start + size < count }
        completion(start >= count && start > 0 && ending != .emptyPage ? .failure(Broken()) : .success(slice))
        return .finished
      })
  }

  @Test(arguments: Ending.allCases, [5, 10]) func walksToTheEndAndNoFurther(ending: Ending, cap: Int) {
    for count in [0, 1, 10, 15, 20, 23] {
      let pages = rig(count: count, cap: cap, ending: ending, firstPage: count % 2).walk()
      #expect(pages.flatMap(\.content) == Array(0..<count))
      #expect(pages.last?.nextKey == nil)
      #expect(pages.first?.prevKey == nil)
    }
  }

  @Test func tellsAShortLastPageFromACappedOneInTheMiddle() {
    #expect(rig(count: 15, cap: 10, ending: .rows).fetch("2").page.map(\.nextKey) == .some(nil))
    #expect(rig(count: 15, cap: 5, ending: .rows).fetch("2").page?.nextKey == "3")
  }

  @Test func pageThatWasOnceTheLastShowsNoCap() {
    let rows = FakePageServer(Array(0..<4))
    let rig = Rig(rows.pageNumberSource())
    #expect(rig.fetch("1").page?.content.count == 4)
    for row in 4..<34 { rows.append(row) }
    #expect(rig.fetch("4").page.map(\.nextKey) == .some(nil))
  }

  @Test func shortPageEndsNoFeedIfTheOneBeforeHasEmptiedMeanwhile() {
    let source = PageNumberDataSource<Int> { page, _, _, completion in
      completion(.success(page == 3 ? PageSlice([20], totalCount: 21) : PageSlice([], totalCount: 5)))
      return .finished
    }
    let rig = Rig(source)
    #expect(rig.fetch("3").page?.nextKey == "4")
    #expect(rig.fetch("4").page.map(\.nextKey) == .some(nil))
  }

  @Test(arguments: [Ending.rows, .pages]) func speculatesOnlyWithinTheTotal(ending: Ending) {
    let rig = rig(count: 35, cap: 10, ending: ending)
    #expect(rig.around("2", depth: 9).value.compactMap(\.page).count == 4)
    #expect(rig.source.requestedKeys.sorted() == ["1", "2", "3", "4"])
  }

  @Test func cappedServerIsAskedForEachPageOnce() {
    let asked = Box<[Int]>([])
    let source = PageNumberDataSource(firstPage: 0) { page, _, _, completion in
      asked.append(page)
      completion(.success(PageSlice(Array((0..<30).dropFirst(page * 3).prefix(3)), totalCount: 30)))
      return .finished
    }
    #expect(Rig(source).walk().flatMap(\.content) == Array(0..<30))
    #expect(asked.value == Array(0..<10))
  }

  @Test(arguments: [7, 10, 11, 35, 40], [false, true])
  func serverThatCountsFromZeroIsNoticed(total: Int, saysHasMore: Bool) {
    func errors(firstPage: Int) -> [String] {
      let source = PageNumberDataSource<Int>(firstPage: firstPage) { page, size, _, completion in
        let rows = Array((0..<total).dropFirst(page * size).prefix(size))
        let hasMore = saysHasMore ? (page + 1) * size < total : nil
        completion(.success(PageSlice(rows, totalCount: total, hasMore: hasMore)))
        return .finished
      }
      let rig = Rig(source)
      _ = rig.walk()
      return rig.events.events(.failure).compactMap(\.error?.description)
    }
    #expect(errors(firstPage: 1).map { $0.contains("set firstPage to 0") } == [true])
    #expect(errors(firstPage: 0).isEmpty)
  }

  @Test func shortOnlyPageIsNoMiscount() {
    let source = PageNumberDataSource<Int> { _, _, _, completion in
      completion(.success(PageSlice([1], totalCount: 2, hasMore: false)))
      return .finished
    }
    #expect(Rig(source).fetch("1").content == [1])
  }
}
