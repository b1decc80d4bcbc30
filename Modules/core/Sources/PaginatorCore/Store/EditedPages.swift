/// Reads the pages that version 1 edited where they were stored. docs/store-format.md specifies them.
///
/// A page that inserts had grown was split into a head, under the page's own key, and pieces that the head names.
final class EditedPages<Item: Sendable>: Sendable {
  typealias Page = PaginatorPage<Item>

  private struct Piece {
    let id: PageID
    let rowCount: Int?
    let side: PageDirection
  }

  private let client: StoreClient<Item>
  /// The pieces of the heads that have been read, which go when those heads do.
  private let knownPieces = Locked<[PageID: [PageID]]>([:])

  init(client: StoreClient<Item>) { self.client = client }

  /// Gives the whole page, or nil if any of it is missing or cannot be read.
  func read(_ id: PageID, asUse: Bool, completion: @escaping @Sendable (Page?) -> Void) {
    (asUse ? client.read : client.peek)(id) { result in
      guard let head = try? result.get() else { return completion(nil) }
      guard Marker.ofStorage.contains(where: { head.metadata[$0] != nil }) else { return completion(head) }
      let pieces = Self.pieces(of: head, id: id)
      if !pieces.isEmpty { self.knownPieces.withLock { $0[id] = pieces.map { $0.id } } }
      let plain = head.with { values in
        for name in Marker.ofStorage { values.metadata[name] = nil }
      }
      self.add(pieces[...], to: plain, completion: completion)
    }
  }

  /// Comes after a page has been replaced or deleted.
  func removePieces(of id: PageID, done: @escaping Done) {
    sequentially(knownPieces.withLock { $0.removeValue(forKey: id) } ?? [], step: client.remove, done: done)
  }

  private func add(
    _ pieces: ArraySlice<Piece>, to page: Page, completion: @escaping @Sendable (Page?) -> Void
  ) {
    guard let piece = pieces.first else { return completion(page) }
    client.read(piece.id) { result in
      guard let rows = (try? result.get())?.content, rows.count == piece.rowCount else {
        return completion(nil)
      }
      let grown = page.with { $0.content = piece.side == .forward ? $0.content + rows : rows + $0.content }
      self.add(pieces.dropFirst(), to: grown, completion: completion)
    }
  }

  /// Each side runs from the head outward, as `<name>:<row count>` joined by commas.
  private static func pieces(of head: Page, id: PageID) -> [Piece] {
    [(Marker.before, PageDirection.backward), (Marker.after, .forward)].flatMap { marker, side in
      (head.metadata[marker] ?? "").split(separator: ",").map { text in
        let name = text.prefix { $0 != ":" }
        return Piece(
          id: PageID(key: "\(Marker.pieceKey)\(name):\(id.key)", pageSize: id.pageSize),
          rowCount: Int(text.dropFirst(name.count + 1)), side: side)
      }
    }
  }
}

private enum Marker {
  static let pieceKey = "paginator.piece:"
  static let before = "paginator.before"
  static let after = "paginator.after"
  /// With a digest of the page's rows, for which there is no more use.
  static let ofStorage = [before, after, "paginator.rows"]
}

extension PageID {
  /// For a piece, the ID of its page. For any other, this one.
  var wholePage: PageID {
    guard key.hasPrefix(Marker.pieceKey) else { return self }
    let rest = key.utf8.dropFirst(Marker.pieceKey.utf8.count).drop { $0 != UInt8(ascii: ":") }
    return PageID(key: String(decoding: rest.dropFirst(), as: UTF8.self), pageSize: pageSize)
  }
}

/// No cache is given such a page any more. A list marks its own copy of a page in the same way.
@_spi(Siblings) extension PaginatorPage {
  /// Whether the content is no longer what the source gave, so its checksum and ETag no longer describe it.
  public var isEdited: Bool { metadata["paginator.edited"] != nil }

  /// Whether an edit has removed items, so that on the server later rows may have slid toward this page.
  public var hasLostItems: Bool { metadata["paginator.shortened"] != nil }

  /// Whether an edit has added items, which on the server need not be neighbours of the others.
  public var hasGainedItems: Bool { metadata["paginator.lengthened"] != nil }

  /// A copy with other items, for which ``isEdited`` and its kin are true.
  public func edited(to content: [Item]) -> PaginatorPage {
    with {
      if content.count < $0.content.count { $0.metadata["paginator.shortened"] = "true" }
      if content.count > $0.content.count { $0.metadata["paginator.lengthened"] = "true" }
      $0.content = content
      $0.metadata["paginator.edited"] = "true"
    }
  }
}
