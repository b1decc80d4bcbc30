import Foundation
import PaginatorCore

/// An API in one of the common styles: turns a position into a request, and its reply into a slice.
struct StyledAPI<Item: Decodable & Sendable>: Sendable {
  private typealias Page = PageRequest<Item?>

  let style: HTTPPageStyle
  let client: Client

  private var config: HTTPSourceConfig { client.config }
  private var requests: RequestBuilder { RequestBuilder(url: client.url, style: style, config: config) }

  var source: any PaginatorDataSource<Item?> {
    switch style.keys {
    case .offset(let parameter, let checksOverlap):
      return OffsetDataSource(checksOverlap: checksOverlap) { offset, size, page, completion in
        PaginatorExecution(
          running: { try await slice(parameter, offset, size: size, page, isFirstPage: offset == 0) },
          completion: completion)
      }
    case .pageNumber(let parameter, let firstPage):
      return PageNumberDataSource(firstPage: firstPage) { number, size, page, completion in
        PaginatorExecution(
          running: {
            try await numberedSlice(parameter, number, size: size, page, isFirstPage: number == firstPage)
          }, completion: completion)
      }
    case .cursor(let parameter, let previousParameter):
      return cursorSource(isDirectional: previousParameter != nil) { cursor, direction, size, page in
        let name = direction == .backward ? previousParameter ?? parameter : parameter
        let request = try requests.request(
          position: cursor.map { (name, requests.cursor(from: $0)) }, size: size)
        let (content, reply) = try await load(request, page, isFirstPage: cursor == nil)
        return try slice(content, reply, toward: direction) { requests.key(for: $0) }
      }
    case .bodyLinks, .headerLinks:
      return cursorSource(isDirectional: false) { link, _, size, page in
        try await linkedSlice(link, size: size, page)
      }
    case .relay(let query, let startsAtEnd):
      return cursorSource(isDirectional: true) { cursor, direction, size, page in
        try await connectionSlice(
          query, cursor, toward: cursor == nil && startsAtEnd ? .backward : direction, size: size, page)
      }
    }
  }

  private func cursorSource(
    isDirectional: Bool,
    _ load: @escaping @Sendable (String?, PageDirection, Int, Page) async throws -> CursorSlice<Item?>
  ) -> CursorDataSource<Item?> {
    CursorDataSource(hasStableKeys: config.hasStableKeys, isDirectional: isDirectional) {
      cursor, direction, size, page, completion in
      PaginatorExecution(running: { try await load(cursor, direction, size, page) }, completion: completion)
    }.skippingToNewest(config.skipsToNewest).allowingRepeatedCursors(config.allowsRepeatedCursors)
  }

  private func slice(_ parameter: String, _ position: Int, size: Int, _ page: Page, isFirstPage: Bool)
    async throws -> PageSlice<Item?>
  {
    let request = try requests.request(position: (parameter, .number(Decimal(position))), size: size)
    let (content, reply) = try await load(request, page, isFirstPage: isFirstPage)
    var slice = PageSlice(
      content.items, totalCount: content.total, totalPages: content.totalPages, hasMore: content.hasMore)
    slice.caching = reply.caching
    return slice
  }

  private func numberedSlice(_ parameter: String, _ number: Int, size: Int, _ page: Page, isFirstPage: Bool)
    async throws -> PageSlice<Item?>
  {
    do {
      return try await slice(parameter, number, size: size, page, isFirstPage: isFirstPage)
    } catch let error as PaginatorError
      where error.code == .httpStatus && error.httpStatus == 404 && !isFirstPage
    {
      return PageSlice([], hasMore: false)
    }
  }

  private func linkedSlice(_ link: String?, size: Int, _ page: Page) async throws -> CursorSlice<Item?> {
    let request = try link.map(requests.request(following:)) ?? requests.request(position: nil, size: size)
    let (content, reply) = try await load(request, page, isFirstPage: link == nil)
    var slice = try slice(content, reply, toward: .forward) { link in
      guard case .string(let text) = link["href"] ?? link else {
        throw PaginatorError.badReply("a link is neither text nor an object with href")
      }
      return PageLinks.key(for: text, base: reply.url)
    }
    guard case .headerLinks = style.keys else { return slice }
    let links = PageLinks(header: reply.response.header("link") ?? "", base: reply.url)
    (slice.previous, slice.next) = (links.previous, links.next)
    slice.caching.metadata[PageLinks.marker] = "true"
    return slice
  }

  private func connectionSlice(
    _ query: String, _ cursor: String?, toward direction: PageDirection, size: Int, _ page: Page
  ) async throws -> CursorSlice<Item?> {
    let request = try requests.request(query: query, cursor: cursor, toward: direction, size: size)
    let (content, reply) = try await load(request, page, isFirstPage: cursor == nil) { reader, root in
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
  ) throws -> CursorSlice<Item?> {
    func neighbour(_ value: JSONValue?, _ side: PageDirection) throws -> String? {
      // The last cursor is only kept for a later sync, so one that cannot be used fails nothing.
      if side == direction, content.hasMore == false {
        return value.flatMap { $0.isNothing ? nil : try? key($0) }
      }
      if let value, !value.isNothing { return try key(value) }
      guard side == direction, content.hasMore == true, !content.items.isEmpty else { return nil }
      throw PaginatorError.badReply(
        "the reply says that more items follow, but gives no cursor; check the style's path to it")
    }
    var slice = CursorSlice(
      content.items, previous: try neighbour(content.previous, .backward),
      next: try neighbour(content.next, .forward), hasMore: content.hasMore == false ? false : nil,
      totalCount: content.total)
    slice.caching = reply.caching
    return slice
  }

  private func load(
    _ request: HTTPPageRequest, _ page: Page, isFirstPage: Bool,
    read: @escaping @Sendable (ReplyReader<Item>, ReplyNode) throws -> ReplyContent<Item> = {
      try $0.content(of: $1)
    }
  ) async throws -> (ReplyContent<Item>, Client.Reply) {
    let reply = try await client.send(request, for: page, isFirstPage: isFirstPage)
    guard reply.response.status != 204 else { return (ReplyContent(), reply) }
    let reader = ReplyReader<Item>(paths: style.paths, config: config)
    do {
      let content = try ReplyNode.read(reply.response, with: config.decoder) { try read(reader, $0) }
      for reason in content.skipReasons { page.notify(reply.secrets.scrubbing("skipped: " + reason)) }
      return (content, reply)
    } catch let error as PaginatorError {
      throw reply.secrets.scrubbing(error)
    }
  }
}
