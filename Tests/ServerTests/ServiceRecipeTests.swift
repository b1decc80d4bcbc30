import Foundation
import PaginatorAsync
import PaginatorHTTP
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// What is peculiar to one service, or to a few.
@Suite(.needsServers, .serialized, .timeLimit(.minutes(1)))
struct ServiceRecipeTests {
  static let all = RecipeTests.all

  @Test func springsOtherEmptyCollectionIsEmpty() async throws {
    let standIn = try await StandIn(.spring, rows: 0)
    try await standIn.control(["play": "empty_embedded"])
    #expect(try await standIn.source().paginator.all().isEmpty)
  }

  @Test(arguments: [(Service.wordpress, 9, 400), (.postgrest, 40, 416), (.supabaseFunction, 40, 416)])
  func refusalPastTheLastPageIsTheEnd(service: Service, position: Int, status: Int) async throws {
    let standIn = try await StandIn(service)
    let source = try standIn.source()
    let page = try await source.paginator.fetch(key: source.key(for: position), pageSize: 5)
    #expect(page.content.isEmpty && page.nextKey == nil)
    #expect(try await standIn.control() == [status])
  }

  @Test func gitLabEndsWithoutItsTotals() async throws {
    let source = try await StandIn(.gitlab, rows: 10_003).source()
    let rows = try await source.paginator.all(from: source.key(for: 100), pageSize: 100)
    #expect(rows.map(\.id) == Array(9_901...10_003))
  }

  @Test(arguments: [Service.laravel, .laravelPlain])
  func laravelsFilterHoldsOnEveryPage(service: Service) async throws {
    let rows = try await StandIn(service).source(["filter": "odd"]).paginator.all()
    #expect(rows.map(\.id) == Self.all.filter { $0 % 2 == 1 })
  }

  @Test func stripeOpensAtAnObjectAndRejectsOneThatIsGone() async throws {
    let source = try await StandIn(.stripe).source()
    let (older, newer) = (
      source.key(for: "cus_00000000000012"), source.key(for: "cus_00000000000012", toward: .backward)
    )
    #expect(try await source.paginator.all(from: older).map(\.id) == Array(13...23))
    #expect(
      try await source.paginator.all(from: newer, direction: .backward).map(\.id) == (1...11).reversed())
    await #expect { try await source.paginator.all(from: source.key(for: "cus_gone")) } throws: {
      ($0 as? PaginatorError)?.code == .invalidKey
    }
  }

  @Test(arguments: [Service.bluesky, .slack, .spotify, .spotifySearch, .supabase])
  func expiredTokenIsRenewed(service: Service) async throws {
    let (standIn, renewals) = (try await StandIn(service), Box(0))
    try await standIn.control(["play": "token_expired"])
    let (url, renewal) = (try standIn.url(), HTTPCredentialRenewal { renewals.value += 1 })
    let source =
      switch service {
      case .bluesky: bluesky(Item.self, url: url, renewal: renewal)
      case .spotify: spotify(url, renewal: renewal)
      case .spotifySearch: spotifySearch(url, renewal: renewal)
      case .supabase: supabase(url, key: "publishable-key", renewal: renewal)
      default: slack(url, renewal: renewal)
      }
    #expect(try await source.paginator.all().map(\.id) == Self.all)
    #expect(renewals.value == 1)
  }

  @Test(arguments: [false, true]) func mastodonsPagesAreCached(listsAccounts: Bool) async throws {
    let standIn = try await StandIn(.mastodon)
    let url = try standIn.url(listsAccounts ? "/api/v1/accounts/1/followers" : nil)
    let paginator = mastodon(url).paginator
    #expect(try await paginator.all().map(\.id) == Self.all)
    let requests = try await standIn.control()
    #expect(try await paginator.all().map(\.id) == Self.all)
    #expect(try await standIn.control() == requests)
  }

  @Test(arguments: [(Service.laravel, false), (.laravelPlain, true)])
  func laravelsOtherFormIsAnErrorAndNotTheEnd(service: Service, usesResources: Bool) async throws {
    let url = try await StandIn(service).url()
    let error = try await laravel(url, usesResources: usesResources).paginator.failure()
    #expect(error.description.contains("needs usesResources: \(!usesResources)"), "\(error)")
  }

  @Test func mastodonsHashtagKeepsItsFiltersBothWays() async throws {
    let standIn = try await StandIn(.mastodonHashtag)
    let url = try standIn.url("/api/v1/timelines/tag/swift?none%5B%5D=three&none%5B%5D=five&remote=true")
    let (paginator, expected) = (mastodon(url).paginator, [1, 7, 11, 13, 17, 19, 23])
    #expect(try await paginator.all(pageSize: 2).map(\.id) == expected)
    let last = try await paginator.pages(pageSize: 2).reduce("") { $1.content.isEmpty ? $0 : $1.key }
    let back = try await paginator.all(from: last, pageSize: 2, direction: .backward)
    #expect(back.map(\.id) == expected.reversed())
  }

  @Test @MainActor func mastodonsRebuildLeavesAListItsRows() async throws {
    let standIn = try await StandIn(.mastodon)
    let list = PagedList(try standIn.source().paginator, pageSize: 30)
    await list.start()
    await list.settled()
    try await standIn.control(["play": "rebuilding"])
    await list.refresh()
    #expect(try await standIn.control().contains(206))
    #expect(list.snapshot.items.map(\.id) == Self.all)
  }

  /// From the newest post, the feed ends above the reader's old rows. From those rows, it leads to the oldest
  /// held.
  @Test(arguments: [(-999, []), (1, Array(1...23))])
  @MainActor func mastodonsHomeFeedFillsAGapOnlyWithWhatItHolds(readersRow: Int, oldRows: [Int]) async throws
  {
    let standIn = try await StandIn(.mastodon)
    let list = PagedList(try standIn.source().paginator, pageSize: 40)
    await list.start()
    await list.settled()
    try await standIn.control(["prepend": "1000"])
    await list.loadLatest(at: .start)
    list.itemAppeared(readersRow)
    await list.settled()
    for _ in 0..<100 {
      guard let gap = list.snapshot.gaps.first else { break }
      await list.fill(gap.id)
    }
    #expect(list.snapshot.gaps.isEmpty)
    #expect(list.snapshot.items.map(\.id) == Array(-999 ... -200) + oldRows)
  }

  @Test func redditsLostCursorIsRejectedAndNotTheEnd() async throws {
    let standIn = try await StandIn(.reddit)
    let paginator = try standIn.source().paginator
    let next = try #require(try await paginator.fetch(key: paginator.firstKey, pageSize: 5).nextKey)
    try await standIn.control(["remove": "5"])
    let error = try await #require(throws: PaginatorError.self) { try await paginator.all(from: next) }
    #expect(error.code == .invalidKey && error.description.contains("left the listing"), "\(error)")
  }

  @Test @MainActor func redditsLostCursorHasAListRefresh() async throws {
    let standIn = try await StandIn(.reddit)
    let list = PagedList(try standIn.source().paginator, pageSize: 10)
    await list.start()
    await list.settled()
    let gone = try #require(list.snapshot.items.last).id
    try await standIn.control(["remove": "\(gone)"])
    for _ in 0..<10 where !list.snapshot.next.isAtEnd {
      await list.loadNext()
      await list.settled()
    }
    #expect(list.snapshot.items.map(\.id) == Self.all.filter { $0 != gone })
  }

  @Test func redditsEmptyPageIsNotTheEndIfItsCheckFails() async throws {
    let standIn = try await StandIn(.reddit, rows: 5)
    let paginator = try standIn.source().paginator
    let next = try #require(try await paginator.fetch(key: paginator.firstKey, pageSize: 5).nextKey)
    try await standIn.control(["play": "last_request"])
    let error = try await #require(throws: PaginatorError.self) { try await paginator.all(from: next) }
    #expect(error.httpStatus == 429 && error.isTransient, "\(error)")
  }

  @Test func redditsListingEndsAtAThousandWithOneCheck() async throws {
    let standIn = try await StandIn(.reddit, rows: 1_050)
    #expect(try await standIn.source().paginator.all(pageSize: 100).map(\.id) == Array(1...1_000))
    #expect(try await standIn.control().count == 12)
  }

  @Test func redditsTextIsNotEscaped() async throws {
    var request = HTTPPageRequest(url: try await StandIn(.reddit).url())
    request.headers = try await bearer()
    let reply = try await RedditTransport().send(request)
    #expect(reply.text(at: ["data", "children", "0", "data", "title"]) == "Q&A")
  }

  @Test func discordBlocksARequestWithoutABotsUserAgent() async throws {
    let source = HTTPDataSource(Item.self, url: try await StandIn(.discord).url(), style: .linkHeader()) {
      ["Authorization": "Bot \(try await api.token())"]
    }
    #expect(try await source.paginator.failure().description.contains("40333"))
  }

  @Test func gitLabsOffsetLimitIsAnErrorThatAKeysetPasses() async throws {
    let numbered = try await StandIn(.gitlab, rows: 50_150).source()
    let last = try await numbered.paginator.fetch(key: numbered.key(for: 500), pageSize: 100)
    let next = try #require(last.nextKey)
    let error = try await #require(throws: PaginatorError.self) {
      try await numbered.paginator.all(from: next, pageSize: 100)
    }
    #expect(error.httpStatus == 405 && error.description.contains("offset of 50000") && !error.isTransient)

    let keyset = try await StandIn(.gitlabKeyset, rows: 50_150).source()
    let start = keyset.key(forQuery: ["id_before": "\(60_000_000 - 49_900)", "per_page": "100"])
    #expect(try await keyset.paginator.all(from: start, pageSize: 100).map(\.id) == Array(49_901...50_150))
  }

  @Test @MainActor func blueskysRepostsAndPinAreRowsOfTheirOwn() async throws {
    let standIn = try await StandIn(.bluesky, rows: 6)
    try await standIn.control(["play": "pinned"])
    let list = PagedList(bluesky(BlueskyRow.self, url: try standIn.url()).paginator, pageSize: 10)
    await list.start()
    #expect(list.snapshot.items.map { $0.post.uri.suffix(1) } == ["1", "1", "1", "1", "2", "2", "2"])
  }

  @Test func spotifysSearchFailsPastAThousandAndItsLibraryDoesNot() async throws {
    var ids: [Int] = []
    let paginator = try await StandIn(.spotifySearch, rows: 1_020).source().paginator
    let error = try await #require(throws: PaginatorError.self) {
      for try await item in paginator.items(pageSize: 10) { ids.append(item.id) }
    }
    #expect(ids == Array(1...1_000))
    #expect(error.description.contains("stopped at 1,000 results") && !error.isTransient, "\(error)")

    let library = try await StandIn(.spotify, rows: 1_020).source().paginator
    #expect(try await library.all(pageSize: 50).map(\.id) == Array(1...1_020))
  }

  @Test(arguments: [Service.spotifySearch, .youtube]) func estimateIsNotTakenForATotal(service: Service)
    async throws
  {
    let paginator = try await StandIn(service).source().paginator
    let page = try await paginator.fetch(key: paginator.firstKey, pageSize: 5)
    #expect(page.content.count == 5 && page.totalCount == nil)
  }

  @Test func postgRESTsFunctionGetsItsArgumentsOnEveryPage() async throws {
    let source = postgREST(try await StandIn(.postgrestFunction).url(), arguments: ["floor": 10])
    #expect(try await source.paginator.all().map(\.id) == Array(11...23))
  }

  @Test func supabasesRowLimitLosesNoRows() async throws {
    let paginator = try await StandIn(.supabase, rows: 2_500).source().paginator
    #expect(try await paginator.all(pageSize: 1_200).map(\.id) == Array(1...2_500))
  }

  @Test(arguments: [("primary_limit", 20), ("secondary_limit_403", 60)])
  func gitHubIsSentNothingUntilItsWaitIsOver(play: String, wait: Int) async throws {
    let (standIn, clock) = (try await StandIn(.github), ManualPaginatorClock())
    var config = PaginatorConfig()
    (config.clock, config.retryPolicy, config.group) = (clock, .never, PaginatorGroup())
    let open = CallbackPaginator(dataSource: try standIn.source(["state": "open"]), config: config)
    let closed = CallbackPaginator(dataSource: try standIn.source(["state": "closed"]), config: config)
    try await standIn.control(["play": play])
    #expect(try await open.failure().httpStatus == 403)

    clock.advance(by: .seconds(wait - 5))
    for paginator in [open, closed] {
      let error = try await paginator.failure()
      #expect(error.isTransient && error.retryAfter != nil, "\(error)")
    }
    #expect(try await standIn.control() == [403])

    clock.advance(by: .seconds(10))
    #expect(try await closed.all().map(\.id) == Self.all)
  }

  @Test func gitHubsFullLastPageLeadsOnAfterA304() async throws {
    let standIn = try await StandIn(.github, rows: 10)
    let paginator = try standIn.source().paginator
    #expect(try await paginator.all().map(\.id) == Array(1...10))
    try await standIn.control(["append": "3"])
    paginator.invalidate()
    #expect(try await paginator.all().map(\.id) == Array(1...13))
    #expect(try await standIn.control() == [200, 200, 304, 304, 200, 200])
  }
}
