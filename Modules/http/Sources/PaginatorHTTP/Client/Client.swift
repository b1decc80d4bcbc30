import Foundation
import PaginatorCore

/// Everything about one exchange that does not depend on the style: credentials, redirects, revalidation and
/// error statuses.
struct Client: Sendable {
  /// A successful reply.
  struct Reply {
    let response: HTTPPageResponse
    /// Where it came from, after redirects. Its links are relative to this.
    let url: URL
    let caching: PageCaching
    let secrets: Secrets
  }

  private static let maxRedirects = 10

  let url: URL
  let config: HTTPSourceConfig
  let headers: @Sendable () async throws -> [String: String]

  /// Throws ``NotModified`` if the stale page still holds.
  func send<Item>(_ request: HTTPPageRequest, for page: PageRequest<Item>, isFirstPage: Bool) async throws
    -> Reply
  {
    var request = request
    request.maxBodyBytes = config.maxBodyBytes
    let validators =
      request.method == "GET" ? CacheRules.conditions(for: page.stalePage?.metadata ?? [:]) : [:]
    for (name, value) in validators { request.setHeader(name, to: value) }
    if request.method == "POST" { request.setHeader("Idempotency-Key", to: page.idempotencyKey) }

    let credentials = try await headers()
    let secrets = Secrets(headers: credentials, urls: [url, request.url])
    let (response, finalURL) = try await follow(request, credentials: credentials)
    guard response.body.count <= config.maxBodyBytes else {
      throw PaginatorError.bodyTooLarge(limit: config.maxBodyBytes)
    }
    if response.status == 304, !validators.isEmpty, let stale = page.stalePage {
      let caching = CacheRules.caching(of: response, requestedAt: page.requestedAt, renewing: stale.metadata)
      throw NotModified(
        caching: caching, links: response.header("link").map { PageLinks(header: $0, base: finalURL) })
    }
    if !isFirstPage, config.rejectsKey(response) {
      throw PaginatorError(
        .invalidKey, reason: "the server rejected it with \(response.status)",
        underlyingError: StatusError(status: response.status))
    }
    guard (200..<300).contains(response.status) else {
      throw secrets.scrubbing(PaginatorError(status: response, now: page.requestedAt))
    }
    return Reply(
      response: response, url: finalURL,
      caching: CacheRules.caching(of: response, requestedAt: page.requestedAt), secrets: secrets)
  }

  private func follow(_ first: HTTPPageRequest, credentials: [String: String]) async throws -> (
    HTTPPageResponse, URL
  ) {
    guard let home = Origin(url) else {
      throw PaginatorError(.invalidConfig, reason: "the source's URL must be http or https, with a host")
    }
    var (request, previous) = (first, home)
    for _ in 0...Self.maxRedirects {
      let origin = try permittedOrigin(of: request.url, home: home, previous: previous)
      var outgoing = request
      if origin == home {
        for (name, value) in credentials { outgoing.setHeader(name, to: value) }
      } else {
        for name in ["Authorization", "Cookie"] { outgoing.setHeader(name, to: nil) }
      }
      let response = try await transmit(outgoing)
      guard [301, 302, 303, 307, 308].contains(response.status), let location = response.header("location")
      else {
        return (response, request.url)
      }
      guard let target = URLText.resolve(location, against: request.url) else {
        throw PaginatorError.badReply("a redirect's Location is not a URL")
      }
      (request.url, previous) = (target, origin)
      // Only 303 asks for a GET. After any other, a request without its body would be for another page.
      if response.status == 303 { (request.method, request.body) = ("GET", nil) }
    }
    throw PaginatorError.badReply("the server redirected more than \(Self.maxRedirects) times")
  }

  private func permittedOrigin(of target: URL, home: Origin, previous: Origin) throws -> Origin {
    guard let origin = Origin(target) else {
      throw PaginatorError(.refusedOrigin, reason: "a link or redirect is not an http or https URL")
    }
    if previous.isSecure, !origin.isSecure {
      throw PaginatorError(.refusedOrigin, reason: "a link or redirect falls from https to \(origin)")
    }
    guard origin == home || config.allowedOrigins.contains(where: { Origin($0) == origin }) else {
      throw PaginatorError(
        .refusedOrigin, reason: "a link or redirect leads to \(origin), which is not in allowedOrigins")
    }
    return origin
  }

  private func transmit(_ request: HTTPPageRequest) async throws -> HTTPPageResponse {
    for (name, value) in request.headers {
      guard !name.isEmpty, name.utf8.allSatisfy(HeaderScanner.isTokenByte) else {
        throw PaginatorError(
          .invalidConfig, reason: "a header's name is empty, or has a character that names may not have")
      }
      guard HeaderScanner.isSafeValue(value) else {
        throw PaginatorError(
          .invalidConfig, reason: "the value of the header \(name) has a line break or a control character")
      }
    }
    do {
      return try await config.transport.send(request)
    } catch let error as URLError {
      // Its user info holds the whole URL, tokens and all.
      var bare = PaginatorError(sourceError: URLError(error.code))
      bare.reason =
        "the connection to \(Origin(request.url)?.description ?? "the server") failed (URLError \(error.code.rawValue))"
      throw bare
    }
  }
}

/// The server says that the stale page is still right.
struct NotModified: Error {
  let caching: PageCaching
  /// A last page can gain a successor while its body stays the same.
  let links: PageLinks?

  func renewing<Item>(_ page: PaginatorPage<Item>) -> PaginatorPage<Item> {
    page.with {
      $0.expirationTime = caching.expirationTime
      $0.isCacheable = caching.isCacheable
      $0.metadata.merge(caching.metadata) { $1 }
      guard let links, $0.metadata[PageLinks.marker] != nil else { return }
      ($0.prevKey, $0.nextKey) = (links.previous, links.next)
    }
  }
}
