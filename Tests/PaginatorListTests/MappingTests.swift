import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

@Suite struct MappingTests {
  /// It has no ID that the library could know.
  struct Wire: Sendable {
    let number: Int
    var tags = ["a": 1, "b": 2, "c": 3]
  }

  private func wire(_ numbers: some Sequence<Int>) -> FakePageServer<Wire> {
    FakePageServer(numbers.map { Wire(number: $0) })
  }

  private func rig(_ base: some PaginatorDataSource<Wire>, dropping dropped: Set<Int>) -> ListRig {
    ListRig(base.compactMap { dropped.contains($0.number) ? nil : Post(id: $0.number) }, size: 5)
  }

  @Test(arguments: Paging.allCases) func mapKeepsKeysTraitsAndTotals(paging: Paging) async {
    let base = paging.source(of: server(1...12))
    let mapped = base.map { Post(id: -$0.id) }
    let (plain, rig) = (ListRig(base, size: 5), ListRig(mapped, size: 5))
    for each in [plain, rig] { each.load(pages: 4) }
    #expect(rig.ids == plain.ids.map { -$0 })
    #expect(rig.keys == plain.keys)
    #expect(rig.snapshot.totalCount == plain.snapshot.totalCount)
    #expect(mapped.keyTraits == base.keyTraits)
  }

  @Test(arguments: Paging.allCases) func droppingSourceConforms(paging: Paging) async {
    let source = paging.source(of: server(1...60)).compactMap { $0.id.isMultiple(of: 5) ? nil : $0.id }
    #expect(await PaginatorConformance().problems(in: source, id: \.self) == [])
  }

  @Test(arguments: [[4], [5], [4, 5], [5, 6, 7, 8, 9], [0, 1, 2, 3, 4]] as [Set<Int>])
  func droppedBoundaryRowCostsNoRequest(dropped: Set<Int>) {
    let rig = rig(wire(0..<15).offsetSource(checksOverlap: true), dropping: dropped)
    rig.load(pages: 4)
    #expect(rig.ids == (0..<15).filter { !dropped.contains($0) })
    #expect(rig.keys == ["0", "5", "10"])
    #expect(rig.snapshot.gaps.isEmpty)
  }

  @Test(arguments: [[4], [5], [4, 5], [4, 6], [3, 4, 6]] as [Set<Int>], [1, 2, 3])
  func maskedDeleteLeavesNoHoleBesideADroppedRow(dropped: Set<Int>, deletes: Int) {
    let rows = wire(0..<15)
    let rig = rig(rows.offsetSource(checksOverlap: true), dropping: dropped)
    rig.run(.start)
    rows.removeAll { $0.number < deletes }
    for number in 15..<15 + deletes { rows.append(Wire(number: number)) }
    rig.loadToEnd()
    // Unless the server has two of the first page's kept rows, a gap shows that nothing says what follows
    // them.
    let hasPair = (deletes..<5).count { !dropped.contains($0) } >= 2
    #expect(rig.snapshot.gaps.isEmpty || !hasPair)
    rig.fillEveryGap()
    #expect(rig.snapshot.gaps.isEmpty)
    #expect(
      rig.ids.drop { $0 < deletes }.elementsEqual((deletes..<15 + deletes).filter { !dropped.contains($0) }))
  }

  @Test func droppedBoundaryRowThatChangesIsNoSlide() {
    let rows = wire(0..<10)
    let rig = rig(rows.offsetSource(checksOverlap: true), dropping: [4])
    rig.run(.start)
    rows.updateAll { $0.tags["a"] = 7 }
    rig.run(.loadNext)
    #expect(rig.ids == [0, 1, 2, 3, 5, 6, 7, 8, 9])
    #expect(rig.snapshot.gaps.isEmpty)
  }

  @Test(arguments: [Paging.checkedOffsets, .cursors]) func changingFeedLosesNoKeptRow(paging: Paging) async {
    await forEachSeed(in: 0..<60) { seed in
      var random = SeededRandom(seed: seed)
      let (posts, dropped) = (server(0..<50), Set((0..<90).filter { _ in random.chance(0.5) }))
      let rig = ListRig(paging.source(of: posts).compactMap { dropped.contains($0.id) ? nil : $0 }, size: 5)
      for step in 0..<30 {
        rig.run(.loadNext)
        guard step < 6 else { continue }
        let gone = (0..<random.int(below: 3)).map { _ in random.int(below: 50) }
        posts.remove(gone)
        posts.append((0..<gone.count).map { 50 + step * 3 + $0 })
      }
      rig.fillEveryGap()
      let wanted = posts.items.map(\.id).filter { $0 < 50 && !dropped.contains($0) }
      #expect(rig.ids.filter(wanted.contains) == wanted, "seed \(seed)")
    }
  }

  @Test func throwingTransformFailsOnlyItsOwnPage() {
    let source = server(0..<15).offsetSource(checksOverlap: true).map { post in
      if post.id == 4 { throw Broken() }
      return post
    }
    let rig = ListRig(source, size: 5)
    rig.run(.start)
    #expect(rig.snapshot.refresh.error?.underlyingError as? Broken == Broken())
    rig.run(.jump(to: position("5")))
    #expect(rig.ids == Array(5..<10))
  }

  @Test func randomAccessSurvivesMapAndIsRefusedAfterCompactMap() async throws {
    let base = CollectionDataSource(0..<100)
    let mapped = CallbackPaginator(dataSource: base.map { $0 * 2 }, config: .timeless)
    #expect(try await mapped.items(in: 9..<12, pageSize: 10) == [18, 20, 22])

    let rig = ListRig(base.compactMap { Post(id: $0) }, size: 10) { list, _ in list.showsPlaceholders = true }
    rig.run(.start)
    #expect(rig.snapshot.refresh.error?.code == .invalidConfig)
    #expect(rig.snapshot.refresh.error?.description.contains("compactMap") == true)
  }

  @Test func walkPassesAnyNumberOfDroppedPages() async throws {
    let source = CollectionDataSource(0..<150).compactMap { $0 == 149 ? $0 : nil }
    let paginator = CallbackPaginator(dataSource: source, config: .timeless)
    #expect(try await paginator.items(pageSize: 1).reduce([]) { $0 + [$1] } == [149])
  }

  @Test func sourceThatGivesTheStalePageBackRenewsIt() {
    let fullReplies = Box(0)
    let base = InlineSource<Int> { request in
      if let stale = request.stalePage, stale.metadata["etag"] == "1" { return stale }
      fullReplies.value += 1
      return PaginatorPage(content: [1, 2, 3], key: request.key, metadata: ["etag": "1"])
    }
    let rig = ListRig(base.compactMap { $0 == 2 ? nil : $0 }.map { Post(id: $0) }, size: 3)
    rig.run(.start, .refresh, .refresh)
    #expect(rig.ids == [1, 3])
    #expect(fullReplies.value == 1)
  }

  @Test func sourceThatRebuildsTheStalePageIsAskedForItAnew() {
    let base = OffsetDataSource<Int> { _, _, request, completion in
      completion(.success(PageSlice(request.stalePage?.content ?? [1, 2, 3], totalCount: 3)))
      return .finished
    }
    let rig = ListRig(base.map { Post(id: $0) }, size: 3)
    rig.run(.start, .refresh)
    #expect(rig.ids == [1, 2, 3])
  }
}
