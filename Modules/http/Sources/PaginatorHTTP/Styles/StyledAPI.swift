import Foundation
@_spi(Siblings) import PaginatorCore

/// An API in one of the common styles: turns a position into a request, and its reply into a slice.
struct StyledAPI<Item: Decodable & Sendable, Row: Sendable>: Sendable {
  typealias Page = PageRequest<Row>
  typealias Loaded = (content: ReplyContent<Item>, reply: Client.Reply)

  let style: HTTPPageStyle
  let client: Client
  /// What the keys count.
  let rows: @Sendable (ReplyContent<Item>) -> [Row]

  var config: HTTPSourceConfig { client.config }
  var requests: RequestBuilder { RequestBuilder(url: client.url, style: style, config: config) }

  var source: any PaginatorDataSource<Row> {
    switch style.keys {
    case .offset(let parameter, let checksOverlap):
      return OffsetDataSource(checksOverlap: checksOverlap) { offset, size, page, completion in
        PaginatorExecution(
          running: { try await offsetSlice(parameter, offset, size: size, page) }, completion: completion)
      }
    case .pageNumber(let parameter, let firstPage, let checksOverlap):
      return PageNumberDataSource(firstPage: firstPage, checksOverlap: checksOverlap) {
        number, size, page, completion in
        PaginatorExecution(
          running: { try await numberedSlice(parameter, number, from: firstPage, size: size, page) },
          completion: completion)
      }
    case .cursor(let parameter, let previousParameter):
      return cursorSource(isDirectional: previousParameter != nil) { cursor, place, size, page in
        let direction = place.direction ?? .forward
        let name = direction == .backward ? previousParameter ?? parameter : parameter
        let request = try requests.request(
          position: cursor.map { (name, requests.cursor(from: $0)) }, size: size)
        var (content, reply) = try await load(request, page, at: place)
        // Any first item would make a cursor, but nothing comes before the first page's.
        if cursor == nil, style.paths.firstItem != nil { content.previous = nil }
        return try slice(content, reply, toward: direction) { requests.key(for: $0) }
      }
    case .bodyLinks, .headerLinks:
      return cursorSource(isDirectional: false) { link, place, size, page in
        try await linkedSlice(link, size: size, page, at: place)
      }
    case .relay(let query, let startsAtEnd):
      return cursorSource(isDirectional: true) { cursor, place, size, page in
        var place = place
        if cursor == nil, startsAtEnd { place.direction = .backward }
        return try await connectionSlice(query, cursor, size: size, page, at: place)
      }
    }
  }

  /// The key of the page that `position` leads to: a cursor, a link, an offset or a page number.
  func key(for position: JSONValue, toward direction: PageDirection) -> String {
    let isLink = position.text.contains(where: "/?".contains)
    let cursor: String? =
      switch style.keys {
      case .cursor: requests.key(for: position)
      // A bare ID would resolve to a path that nobody meant. As it is, it fails as a key.
      case .bodyLinks where isLink, .headerLinks where isLink:
        SourceURL(url: client.url).key(for: position.text, relativeTo: client.url)
      case .bodyLinks, .headerLinks, .offset, .pageNumber, .relay: position.text
      }
    return (source as? CursorDataSource<Row>)?.key(for: cursor ?? "", toward: direction) ?? position.text
  }

  private func cursorSource(
    isDirectional: Bool,
    _ load: @escaping @Sendable (String?, Client.Place, Int, Page) async throws -> CursorSlice<Row>
  ) -> CursorDataSource<Row> {
    let tally = RowTally()
    return CursorDataSource(hasStableKeys: config.hasStableKeys, isDirectional: isDirectional) {
      cursor, direction, size, page, completion in
      PaginatorExecution(
        running: {
          let place = tally.place(of: cursor, toward: direction)
          let slice = try await load(cursor, place, size, page)
          tally.note(slice, at: place)
          return slice
        }, completion: completion)
    }.skippingToNewest(config.skipsToNewest).allowingRepeatedCursors(config.allowsRepeatedCursors)
  }

  private func linkedSlice(_ link: String?, size: Int, _ page: Page, at place: Client.Place) async throws
    -> CursorSlice<Row>
  {
    let request =
      try link.map { try requests.request(following: $0, size: size) }
      ?? requests.request(position: nil, size: size)
    let (content, reply) = try await load(request, page, at: place)
    var slice = try slice(content, reply, toward: .forward) { link in
      guard case .string(let text) = link["href"] ?? link else {
        throw PaginatorError.badReply("a link is neither text nor an object with href")
      }
      // HAL's links can be templates, whose variables are all optional.
      let isTemplate = link["templated"] == .bool(true)
      let target =
        isTemplate
        ? text.replacingOccurrences(of: #"\{[^}]*\}"#, with: "", options: .regularExpression) : text
      return target.isEmpty ? nil : reply.key(for: target)
    }
    if case .headerLinks = style.keys, !reply.isEnd { slice.caching.metadata[PageLinks.marker] = "true" }
    return slice
  }

  private func connectionSlice(
    _ query: String, _ cursor: String?, size: Int, _ page: Page, at place: Client.Place
  ) async throws -> CursorSlice<Row> {
    let direction = place.direction ?? .forward
    let request = try requests.request(query: query, cursor: cursor, toward: direction, size: size)
    let (content, reply) = try await load(request, page, at: place) { reader, root in
      try reader.connection(of: root, toward: direction, isFromCursor: cursor != nil)
    }
    var slice = try slice(content, reply, toward: direction) { $0.text }
    // A server ignores a variable that the query does not declare, and would give some other page.
    if !query.contains("$before") { slice.previous = nil }
    if !query.contains("$after") { slice.next = nil }
    return slice
  }

  private func slice(
    _ content: ReplyContent<Item>, _ reply: Client.Reply, toward direction: PageDirection,
    key: (JSONValue) throws -> String?
  ) throws -> CursorSlice<Row> {
    func neighbour(_ value: JSONValue?, _ side: PageDirection) throws -> String? {
      // The last cursor is only kept for a later sync, so one that cannot be used fails nothing.
      if side == direction, content.hasMore == false {
        return value.flatMap { $0.isNothing ? nil : try? key($0) }
      }
      if let value, !value.isNothing { return try key(value) }
      guard side == direction, content.hasMore == true else { return nil }
      throw PaginatorError.badReply(
        "the reply says that more items follow, but gives no cursor; check the style's path to it")
    }
    var slice = CursorSlice(
      rows(content), previous: try neighbour(content.previous, .backward),
      next: try neighbour(content.next, .forward), hasMore: content.hasMore == false ? false : nil,
      totalCount: content.total)
    slice.caching = reply.caching
    return slice
  }

  func load(
    _ request: HTTPPageRequest, _ page: Page, at place: Client.Place,
    read: @escaping @Sendable (ReplyReader<Item>, ReplyNode) throws -> ReplyContent<Item> = {
      try $0.content(of: $1)
    }
  ) async throws -> Loaded {
    let reply = try await client.send(request, for: page, at: place)
    let reader = ReplyReader<Item>(paths: style.paths, config: config, verdict: reply.verdict)
    do {
      var content =
        reply.hasContent
        ? try ReplyNode.read(reply.response, with: config.decoder) { try read(reader, $0) }
        : ReplyContent(missingList: "the reply has no content")
      try style.headers.read(reply.response, into: &content)
      if case .headerLinks = style.keys {
        let links = PageLinks(header: reply.response.header("link") ?? "", base: reply.url)
        (content.previous, content.next) = (
          links.previous.map(JSONValue.string), links.next.map(JSONValue.string)
        )
        content.missingNext = "there is no next link in its Link header"
      }
      if reply.isEnd { content.hasMore = false } else { try content.checkEnd(at: place) }
      for notice in content.notices { page.notify(reply.secrets.scrubbing(notice)) }
      return (content, reply)
    } catch let error as ReportedError {
      throw reply.failing(
        with: error.failure(wait: RetryAfter.wait(in: reply.response, now: page.requestedAt)), for: page)
    } catch let error as PaginatorError {
      throw reply.secrets.scrubbing(error)
    }
  }
}
