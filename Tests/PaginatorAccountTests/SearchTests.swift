import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport
import Testing

struct SearchTests {
  struct Facets: Codable, Equatable { var count: Double }

  let device: Device
  let account: PagedAccount
  let search: PagedSearch<String, Post>
  let queries = Box<[String]>([])

  init() throws {
    device = try Device()
    device.config.directory.compressionLevel = 0
    account = try device.account()
    search = account.search { [queries, clock = device.clock] (text: String) in
      PageNumberDataSource<Post> { page, size in
        queries.append(text)
        await withCheckedContinuation { continuation in
          _ = clock.schedule(after: .seconds(1)) { continuation.resume() }
        }
        let posts = (0..<size).map { Post(id: text.count * 1000 + page * size + $0) }
        return PageSlice(
          posts, extra: page == 1 ? Facets(count: text == "broken" ? .nan : Double(text.count)) : nil)
      }
    }
    device.clock.settle()
  }

  func type(_ text: String, andWait milliseconds: Int = 2000) {
    search.run(text) {}
    device.clock.advance(by: .milliseconds(milliseconds))
  }

  var facets: Double? { search.list.snapshot.extra(Facets.self)?.count }

  @Test func onlyAPauseInTypingMakesARequest() {
    #expect(search.list.snapshot.phase == .empty && search.list.snapshot.totalCount == nil)
    for text in ["l", "la", "lam"] { type(text, andWait: 200) }
    #expect(search.list.snapshot.phase == .loading)
    type("lamp")
    #expect(queries.value == ["lamp"] && search.list.ids.first == 4020)
  }

  @Test func lastResultsAndTheirExtraStayUntilTheNextArrive() {
    type("lamp")
    type("table", andWait: 500)
    type("chairs", andWait: 1000)
    #expect(search.list.ids.first == 4020 && search.list.snapshot.isStale && facets == 4)
    device.clock.advance(by: .seconds(1))
    #expect(search.list.ids.first == 6020 && !search.list.snapshot.isStale && facets == 6)
    search.list.perform(.loadNext)
    device.clock.advance(by: .seconds(1))
    #expect(search.list.ids.count == 40 && facets == 6 && search.list.snapshot.extra(Post.self) == nil)
    search.clear()
    device.clock.settle()
    #expect(search.list.snapshot.phase == .empty && facets == nil)
  }

  @Test func recentQueryShowsAtOnceHoweverMuchWasTypedSince() {
    type("lamp")
    for count in 5..<40 { type(String(repeating: "x", count: count), andWait: 50) }
    type("table")
    type("lamp", andWait: 0)
    #expect(queries.value == ["lamp", "table"] && search.list.ids.first == 4020 && facets == 4)
  }

  @Test func onlySoManyQueriesAreKept() {
    for count in 1...17 { type(String(repeating: "x", count: count)) }
    for text in ["xxx", "x"] { type(text) }
    #expect(queries.value.dropFirst(17) == ["x"])
  }

  @Test func invalidatingEverythingReachesRecentQueries() {
    for text in ["lamp", "table"] { type(text) }
    account.invalidate([])
    type("lamp", andWait: 5000)
    #expect(queries.value.count { $0 == "lamp" } == 2)
  }

  @Test(arguments: [true, false]) func readerAtTheTopGetsTheNewBestHits(goesBack: Bool) {
    let feed = Feed(1...120) { $0.pageNumberSource() }
    let search = account.search { (_: String) in feed.source }
    search.run("lamp", debounced: false) {}
    device.clock.settle()
    device.screen(search.list)
    if goesBack { search.run("sofa", debounced: false) {} }
    device.clock.settle()
    feed.posts.updateAll { $0.id = 121 - $0.id }
    let calls = feed.calls
    search.invalidate()
    device.clock.settle()
    search.run("lamp") {}
    device.clock.advance(by: .seconds(1))
    #expect(search.list.ids == Array((101...120).reversed()) && search.list.snapshot.anchor == nil)
    #expect(feed.calls - calls == (goesBack ? 2 : 1))
  }

  @Test func resultsShareTheAccountsItemsAndNoQueryIsStored() throws {
    type("secret")
    account.items(Post.self).update(6020) { $0.likes = 1 }
    device.screen(search.list)
    try device.suspend(account)
    #expect(search.list[6020]?.likes == 1 && !device.pageFiles.isEmpty)
    #expect(
      try !device.scratch.files.contains { try Data(contentsOf: $0).range(of: Data("secret".utf8)) != nil })
  }

  @Test func extraThatCannotBeEncodedFailsItsPage() {
    type("broken")
    #expect(
      search.list.snapshot.refresh.error.map { "\($0)".contains("extra") && $0.code == .invalidPage } == true)
  }

  @Test func extraOfANamedListIsThereOffline() throws {
    let sources: [any PaginatorDataSource<Post>] = [
      CursorDataSource { _, _ in CursorSlice([Post(id: 1)], extra: Facets(count: 3)) },
      OffsetDataSource { _, _ in PageSlice([Post(id: 1)], totalCount: 1, extra: Facets(count: 3)) },
    ]
    let unreachable = Feed([])
    unreachable.goOffline()
    for (number, source) in sources.enumerated() {
      device.screen(device.start(account.list("\(number)", ControlledDataSource(source))))
      #expect(
        device.start(account.list("\(number)", unreachable.source)).snapshot.extra(Facets.self)?.count == 3)
    }
  }
}
