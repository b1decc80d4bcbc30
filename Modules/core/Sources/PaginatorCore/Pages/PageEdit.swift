/// A change to the items of cached pages.
enum PageEdit<Item: Sendable>: Sendable {
  /// The only items that an edit concerns.
  struct Target: Sendable {
    let codes: [UInt32]
    let identify: @Sendable (Item) -> Fingerprint
    /// Whether the pages that it changes become stale.
    let marksStale: Bool
  }

  /// Gives a page's new content, or nil to leave the page alone.
  case transform(@Sendable (PaginatorPage<Item>) -> [Item]?, Target? = nil)
  case insert(EdgeInsert<Item>)

  var target: Target? {
    if case .transform(_, let target) = self { target } else { nil }
  }

  var insert: EdgeInsert<Item>? {
    if case .insert(let insert) = self { insert } else { nil }
  }
}

private let editedMarker = "paginator.edited"
private let shortenedMarker = "paginator.shortened"
private let lengthenedMarker = "paginator.lengthened"

extension PaginatorPage {
  /// Whether the content is no longer what the source gave, so its checksum and ETag no longer describe it.
  public var isEdited: Bool { metadata[editedMarker] != nil }

  /// Whether an edit has removed items, so that on the server later rows may have slid toward this page.
  public var hasLostItems: Bool { metadata[shortenedMarker] != nil }

  /// Whether an edit has added items, which on the server need not be neighbours of the others.
  public var hasGainedItems: Bool { metadata[lengthenedMarker] != nil }

  /// The edited page, or this very page if no edit changes it.
  func applying(_ edits: [PageEdit<Item>]) -> PaginatorPage {
    var (page, rest) = (self, edits[...])
    while !rest.isEmpty {
      if let run = InsertRun(takingFrom: &rest) {
        page = page.edited(to: run.outcome(for: page)?.rows)
      } else if case .transform(let transform, let target)? = rest.popFirst(), let content = transform(page) {
        page = page.edited(to: content)
        if target?.marksStale == true { page = page.markedStale() }
      }
    }
    return page
  }

  /// A copy with other items, for which ``isEdited`` and its kin are true. With nil, this very page.
  public func edited(to content: [Item]?) -> PaginatorPage {
    guard let content else { return self }
    return with {
      if content.count < $0.content.count { $0.metadata[shortenedMarker] = "true" }
      if content.count > $0.content.count { $0.metadata[lengthenedMarker] = "true" }
      $0.content = content
      $0.metadata[editedMarker] = "true"
    }
  }
}
