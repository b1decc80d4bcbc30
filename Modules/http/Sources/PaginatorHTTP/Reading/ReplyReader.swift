import Foundation
import PaginatorCore

/// What a reply's body says about its page.
struct ReplyContent<Item: Sendable>: Sendable {
  /// Nil stands for an item that was skipped.
  var items: [Item?] = []
  var skipReasons: [String] = []
  var next: JSONValue?
  var previous: JSONValue?
  var total: Int?
  var totalPages: Int?
  var hasMore: Bool?
}

/// Reads a reply's body by a style's paths.
struct ReplyReader<Item: Decodable & Sendable>: Sendable {
  let paths: ReplyPaths
  let config: HTTPSourceConfig

  func content(of root: ReplyNode) throws -> ReplyContent<Item> {
    var content = ReplyContent<Item>()
    let list = root.nearest(to: paths.items)
    if list.path == paths.items, list.isList {
      let last = try readItems(in: list, unwrapping: nil, into: &content)
      if let path = paths.lastItem, let last {
        content.next = try last.value(at: path)
        if content.next == nil {
          throw PaginatorError.badReply(
            "the last item has no \(path.joined(separator: ".")) for a cursor: \(last.summary)")
        }
      }
    } else {
      try checkErrors(in: root)
      try checkIsEmptyPage(list, root: root)
    }
    content.next = try content.next ?? root.value(at: paths.next)
    content.previous = try root.value(at: paths.previous)
    (content.total, content.totalPages) = (
      try root.count(at: paths.total), try root.count(at: paths.totalPages)
    )
    content.hasMore = try root.flag(at: paths.hasMore)
    return content
  }

  /// Reads a Relay connection that was asked for from a cursor, or from an end, toward `direction`.
  func connection(of root: ReplyNode, toward direction: PageDirection, isFromCursor: Bool) throws
    -> ReplyContent<Item>
  {
    try checkErrors(in: root)
    let connection = root.nearest(to: paths.items)
    var content = ReplyContent<Item>()
    if connection.path == paths.items, connection.isNull { return content }
    let edges = connection.child("edges")
    guard connection.path == paths.items, let list = edges ?? connection.child("nodes"),
      let info = connection.child("pageInfo")
    else {
      throw PaginatorError.badReply(
        "there is no connection with pageInfo and edges or nodes at \(paths.items.joined(separator: ".")): \(connection.summary)"
      )
    }
    if !list.isNull { try readItems(in: list, unwrapping: edges == nil ? nil : "node", into: &content) }
    content.total = try connection.count(at: ["totalCount"])

    func cursor(_ side: PageDirection) throws -> JSONValue? {
      let (flagName, cursorName) =
        side == .forward ? ("hasNextPage", "endCursor") : ("hasPreviousPage", "startCursor")
      let (flag, cursor) = (try info.flag(at: [flagName]), try info.value(at: [cursorName]))
      // A server may always deny the side that it was not asked about, but a cursor came from there.
      guard side == direction else { return flag == true || isFromCursor ? cursor : nil }
      if flag == nil { throw PaginatorError.badReply("the query must select \(flagName): \(info.summary)") }
      content.hasMore = flag
      return cursor
    }
    let (previous, next) = (try cursor(.backward), try cursor(.forward))
    (content.previous, content.next) = (previous, next)
    return content
  }

  /// Returns the last element.
  @discardableResult
  private func readItems(
    in list: ReplyNode, unwrapping wrapper: String?, into content: inout ReplyContent<Item>
  ) throws -> ReplyNode? {
    var elements = try list.decoder.unkeyedContainer()
    var last: ReplyNode?
    while !elements.isAtEnd {
      let index = elements.currentIndex
      let element = ReplyNode(decoder: try elements.superDecoder(), path: list.path + ["\(index)"])
      let node = wrapper.flatMap(element.child) ?? element
      last = element
      do {
        content.items.append(try node.decoder.singleValueContainer().decode(Item.self))
      } catch {
        let reason =
          "item \(index) does not decode as \(Item.self): \(ReplyNode.explain(error, below: node.decoder.codingPath.count))"
        guard config.skipsUndecodableItems else { throw PaginatorError.badReply(reason) }
        content.items.append(nil)
        content.skipReasons.append(reason)
      }
    }
    return last
  }

  /// GraphQL reports failure under 200.
  private func checkErrors(in root: ReplyNode) throws {
    guard case .array(let errors)? = try root.value(at: ["errors"]), !errors.isEmpty else { return }
    throw PaginatorError.badReply(
      "the server reports errors: "
        + errors.prefix(3).map { ($0["message"] ?? $0).text }.joined(separator: "; "))
  }

  /// Some APIs write an empty list as null, and some leave it out. Anything else is a wrong path.
  private func checkIsEmptyPage(_ nearest: ReplyNode, root: ReplyNode) throws {
    if nearest.path == paths.items, nearest.isNull { return }
    if nearest.path.count == paths.items.count - 1, let keys = nearest.keys {
      let others = [paths.next, paths.previous, paths.total, paths.totalPages, paths.hasMore].compactMap {
        $0
      }
      let expected = others.filter { $0.starts(with: nearest.path) }.compactMap {
        $0.dropFirst(nearest.path.count).first
      }
      if config.allowsMissingItems
        || keys.allSatisfy({ key in expected.contains { ReplyNode.isSameName($0, key) } })
      {
        return
      }
    }
    let wanted = paths.items.isEmpty ? root.name : paths.items.joined(separator: ".")
    throw PaginatorError.badReply("there is no list of items at \(wanted): \(nearest.summary)")
  }
}
