import Foundation
import PaginatorAsync
import PaginatorHTTP
import PaginatorTesting
import TestSupport
import Testing

@Test func eachRecipeHasAStandInAndIsInTheManual() throws {
  let docs = URL(fileURLWithPath: "../../docs/", relativeTo: URL(fileURLWithPath: #filePath))
  let page = try String(contentsOf: docs.appendingPathComponent("http-services.md"), encoding: .utf8)
  let files = try FileManager.default.contentsOfDirectory(atPath: docs.path + "/examples/Recipes")
  #expect(files.count == Set(Service.allCases.map(\.module)).count)
  #expect(files.filter { !page.contains("(examples/Recipes/\($0))") } == [])
}

/// What every recipe must do, and the failures that each must tell apart.
@Suite(.needsServers, .serialized, .timeLimit(.minutes(1)))
struct RecipeTests {
  enum Outcome {
    case transient(wait: Int?)
    case permanent(quoting: String)
    case rejectedKey
  }

  static let all = Array(1...23)

  @Test(arguments: Service.allCases, [(rows: 23, size: 4), (20, 5), (0, 5), (1_000, 1_200)])
  func givesEachRowOnce(service: Service, feed: (rows: Int, size: Int)) async throws {
    let standIn = try await StandIn(service, rows: feed.rows)
    let ids = try await standIn.source().paginator.all(pageSize: feed.size).map(\.id)
    #expect(ids == Array(1..<min(feed.rows, service == .mastodon ? 800 : .max) + 1))
    #expect(try await standIn.control().allSatisfy { [200, 206].contains($0) })
  }

  @Test(arguments: Service.allCases) func keepsItsSizeOnEveryPage(service: Service) async throws {
    let pages = try await StandIn(service).source().paginator.pages(pageSize: 10)
    let sizes = try await pages.reduce(into: []) { $0.append($1.content.count) }
    #expect(sizes.filter { $0 > 0 } == [10, 10, 3])
  }

  @Test(arguments: Service.allCases) func standInRefusesAnUnknownParameter(service: Service) async throws {
    let error = try await StandIn(service).source(["nonsense": "1"]).paginator.failure()
    #expect([.httpStatus, .badReply].contains(error.code) && !error.isTransient)
  }

  @Test(
    arguments: Set(Service.allCases).subtracting([
      .dynamodb, .jsonAPI, .laravel, .laravelPlain, .postgrest, .postgrestFunction, .spring, .wordpress,
    ]))
  func revokedTokenIsAnErrorAndNotTheEnd(service: Service) async throws {
    let standIn = try await StandIn(service)
    let paginator = try standIn.source().paginator
    _ = try await paginator.fetch(key: paginator.firstKey, pageSize: 5)
    try await standIn.control(["token": "another"])
    let error = try await paginator.failure()
    let isNamed = ["invalid_auth", "InvalidToken", "key not valid"].contains {
      error.description.contains($0)
    }
    #expect([401, 403].contains(error.httpStatus) || isNamed, "\(error)")
    #expect(!error.isTransient)
  }

  @Test(arguments: [
    Service.githubGraphQL, .gitlab, .google, .laravel, .laravelPlain, .meilisearch, .microsoftGraph,
    .postgrest, .postgrestFunction, .spotify, .spring,
    .supabase, .supabaseFunction, .wordpress,
  ])
  func readsTheTotal(service: Service) async throws {
    let paginator = try await StandIn(service).source().paginator
    #expect(try await paginator.fetch(key: paginator.firstKey, pageSize: 5).totalCount == 23)
  }

  @Test(arguments: [
    Service.discord, .github, .githubGraphQL, .gitlab, .jsonAPI, .laravel, .laravelPlain, .mastodon,
    .meilisearch,
    .postgrest, .postgrestFunction,
    .shopify, .spotify, .spotifySearch, .spring, .stripe, .supabase, .supabaseFunction, .wordpress, .youtube,
  ])
  func walksBackFromTheLastPage(service: Service) async throws {
    let source = try await StandIn(service).source()
    let last = try await source.paginator.pages(pageSize: 5).reduce("") { $1.content.isEmpty ? $0 : $1.key }
    #expect(try await source.paginator.all(from: last, direction: .backward).map(\.id) == Self.all.reversed())
  }

  @Test(
    arguments: [
      (.bluesky, "token_expired", .permanent(quoting: "ExpiredToken")),
      (.bluesky, "rate_limit", .transient(wait: 20)),
      (.discord, "rate_limit", .transient(wait: 20)),
      (.dynamodb, "throughput_exceeded", .transient(wait: nil)),
      (.dynamodb, "throttling", .transient(wait: nil)),
      (.github, "primary_limit", .transient(wait: 20)),
      (.github, "secondary_limit_403", .transient(wait: 60)),
      (.github, "secondary_limit_429", .transient(wait: 60)),
      (.github, "secondary_limit_retry_after", .transient(wait: 20)),
      (.github, "forbidden", .permanent(quoting: "not accessible")),
      (.githubGraphQL, "rate_limit", .transient(wait: 60)),
      (.githubGraphQL, "rate_limit_already_exceeded", .transient(wait: 60)),
      (.githubGraphQL, "not_found", .permanent(quoting: "Could not resolve")),
      (.githubGraphQL, "empty_page", .permanent(quoting: "gives no cursor")),
      (.gitlab, "rate_limit", .transient(wait: 20)),
      (.google, "rate_limit", .transient(wait: nil)),
      (.google, "invalid_token", .rejectedKey),
      (.jsonAPI, "errors", .permanent(quoting: "not_a_subscriber")),
      (.mastodon, "rate_limit", .transient(wait: 20)),
      (.mastodon, "rebuilding", .transient(wait: nil)),
      (.mastodon, "half_rebuilt", .transient(wait: nil)),
      (.microsoftGraph, "rate_limit", .transient(wait: 20)),
      (.notion, "cut", .permanent(quoting: "stopped at 10,000 rows")),
      (.notion, "rate_limit", .transient(wait: 20)),
      (.notion, "invalid_cursor", .rejectedKey),
      (.reddit, "rate_limit", .transient(wait: 20)),
      (.shopify, "rate_limit_without_cost", .transient(wait: nil)),
      (.shopify, "internal_error", .transient(wait: nil)),
      (.shopify, "access_denied", .permanent(quoting: "Access denied")),
      (.shopify, "invalid_cursor", .rejectedKey),
      (.shopifyAdmin, "rate_limit", .transient(wait: 20)),
      (.slack, "token_expired", .permanent(quoting: "token_expired")),
      (.slack, "invalid_cursor", .rejectedKey),
      (.slack, "internal_error", .transient(wait: nil)),
      (.slack, "rate_limit", .transient(wait: 20)),
      (.spotify, "rate_limit", .transient(wait: 20)),
      (.stripe, "rate_limit", .transient(wait: nil)),
      (.youtube, "invalid_token", .rejectedKey),
      (.youtube, "quota_spent", .permanent(quoting: "quotaExceeded")),
      (.youtube, "rate_limit", .transient(wait: nil)),
    ] as [(Service, String, Outcome)])
  func failsTheSecondPageAsTheServiceMeans(service: Service, play: String, outcome: Outcome) async throws {
    let (standIn, clock) = (try await StandIn(service), ManualPaginatorClock())
    var config = PaginatorConfig()
    (config.clock, config.retryPolicy) = (clock, .never)
    let paginator = CallbackPaginator(dataSource: try standIn.source(), config: config)
    let next = try #require(try await paginator.fetch(key: paginator.firstKey, pageSize: 5).nextKey)
    try await standIn.control(["play": play])
    let error = try await #require(throws: PaginatorError.self) {
      try await paginator.fetch(key: next, pageSize: 5)
    }
    switch outcome {
    case .transient(let wait):
      // A reset time and the Date field are each cut to whole seconds.
      let allowed = wait.map { Duration.seconds($0 - 2)...Duration.seconds($0 + 2) }
      #expect(error.isTransient, "\(error)")
      #expect(
        error.retryAfter.map { allowed?.contains($0) == true } ?? (wait == nil), "\(error.retryAfter as Any)")
    case .permanent(let quote):
      #expect(
        !error.isTransient && error.code != .invalidKey && error.description.contains(quote), "\(error)")
    case .rejectedKey: #expect(error.code == .invalidKey, "\(error)")
    }
    clock.advance(by: error.retryAfter ?? .zero)
    #expect(try await paginator.all().map(\.id) == Self.all, "the failure was cached")
  }

  @Test(
    arguments: [
      (.bluesky, "empty_page"), (.dynamodb, "empty_page"), (.google, "empty_page"),
      (.microsoftGraph, "empty_page"),
      (.notion, "cut_announced"), (.spotifySearch, "null_item"), (.spring, "templated_links"),
    ] as [(Service, String)])
  func readsOnPastAnOddPage(service: Service, play: String) async throws {
    let standIn = try await StandIn(service)
    let paginator = try standIn.source().paginator
    let first = try await paginator.fetch(key: paginator.firstKey, pageSize: 5)
    try await standIn.control(["play": play])
    let next = try #require(first.nextKey)
    #expect(try await (first.content + paginator.all(from: next)).map(\.id) == Self.all)
  }
}
