@_spi(Siblings) import PaginatorCore
import PaginatorTesting
import TestSupport
import Testing

/// Servers that change in the middle of a page, give more than was asked, or promise more than they give.
struct UnsteadySourceTests {
  enum Evidence: CaseIterable { case overlapOnly, totalOnly }

  @Test(arguments: Evidence.allCases) func pageWhoseCallsStraddleADeleteHasNoHole(evidence: Evidence) throws {
    let (rows, callsBeforeDelete) = (Box(Array(0..<100)), Box(Int.max))
    let source = OffsetDataSource<Int>(checksOverlap: evidence == .overlapOnly) {
      offset, limit, _, completion in
      if callsBeforeDelete.value == 0 { rows.update { $0.removeAll { $0 == 2 } } }
      callsBeforeDelete.update { $0 -= 1 }
      let reply = rows.value.dropFirst(offset).prefix(min(limit, 6))
      completion(
        .success(PageSlice(Array(reply), totalCount: evidence == .totalOnly ? rows.value.count : nil)))
      return .finished
    }
    let rig = Rig(source)
    callsBeforeDelete.value = 1
    let content = try #require(rig.fetch("40..<50").content)
    let first = try #require(content.first)
    #expect(rows.value.count == 99)
    #expect(content == Array(first..<first + content.count))
    #expect(content.last == rows.value[49])
  }

  @Test func rowPinnedBeyondTheLimitDisplacesNoOther() {
    let source = OffsetDataSource<Int> { offset, limit, _, completion in
      let rows = (offset == 0 ? [99] : []) + (0..<12).dropFirst(offset).prefix(limit)
      completion(.success(PageSlice(rows, totalCount: 12)))
      return .finished
    }
    #expect(Rig(source).walk(size: 4).flatMap(\.content) == [99] + (0..<12))
  }

  @Test(arguments: [PageDirection.forward, .backward])
  func serverThatIgnoresTheLimitGivesEachRowOnce(direction: PageDirection) {
    let source = OffsetDataSource<Int> { offset, _, _, completion in
      completion(.success(PageSlice(Array((0..<30).dropFirst(offset).prefix(7)), totalCount: 30)))
      return .finished
    }
    let pages = Rig(source).walk(from: direction == .forward ? "0" : "23", size: 4, direction)
    #expect((direction == .forward ? pages : pages.reversed()).flatMap(\.content) == Array(0..<30))
  }

  /// Claims `total` rows, and has some only on the pages listed. Each row is its page's number.
  private func numberedPages(withRows full: Set<Int>, total: Int) -> PageNumberDataSource<Int> {
    PageNumberDataSource { page, size, _, completion in
      let rows = full.contains(page) ? Array(repeating: page, count: size) : []
      completion(.success(PageSlice(rows, totalCount: total)))
      return .finished
    }
  }

  @Test func tenEmptyPagesEndAFeedShortOfItsTotal() {
    let pages = Rig(numberedPages(withRows: [1, 2, 3], total: 1_000_000)).walk(size: 2)
    #expect(pages.flatMap(\.content) == [1, 1, 2, 2, 3, 3])
    #expect(pages.count == 13)
    #expect(pages.last?.nextKey == nil)
  }

  @Test func runsOfNineEmptyPagesArePassed() {
    let pages = Rig(numberedPages(withRows: [1, 2, 12, 22], total: 44)).walk(size: 2)
    #expect(pages.flatMap(\.content) == [1, 1, 2, 2, 12, 12, 22, 22])
  }

  /// Walks pages 1 to 300, of which those listed have a row. Gives the pages, and the failure that ended it.
  private func walk(withRows full: Set<Int>) -> (pages: [PaginatorPage<Int>], error: PaginatorError?) {
    let source = InlineSource<Int>(firstKey: "1") { request in
      let number = try #require(Int(request.key))
      return PaginatorPage(
        content: full.contains(number) ? [number] : [], key: request.key,
        nextKey: number < 300 ? "\(number + 1)" : nil)
    }
    let rig = Rig(source)
    let walk = PageWalk(
      rig.paginator, from: PaginatorFetchRequest(key: "1", pageSize: 1), direction: .forward, readAhead: 0)
    var pages: [PaginatorPage<Int>] = []
    while true {
      let result = Box<Result<PaginatorPage<Int>?, PaginatorError>?>(nil)
      walk.next { result.value = $0 }
      rig.clock.settle()
      guard let page = try? result.value?.get() else { return (pages, result.value?.error) }
      pages.append(page)
    }
  }

  @Test func walkFailsAfterAHundredEmptyPages() {
    let (pages, error) = walk(withRows: [1])
    #expect(pages.count == 101)
    #expect(error?.code == .keyCycle)
    #expect(error?.description.contains("empty") == true)
  }

  @Test func walkPassesRunsOfNinetyNineEmptyPages() {
    let (pages, error) = walk(withRows: [100, 200, 300])
    #expect(pages.flatMap(\.content) == [100, 200, 300])
    #expect(error == nil)
  }
}
