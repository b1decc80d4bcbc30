/// Gives a page's new content, or nil to leave the page alone.
typealias PageEdit<Item: Sendable> = @Sendable (PaginatorPage<Item>) -> [Item]?

private let editedMarker = "paginator.edited"
private let shortenedMarker = "paginator.shortened"

extension PaginatorPage {
  /// Whether the content is no longer what the source gave, so its checksum and ETag no longer describe it.
  public var isEdited: Bool { metadata[editedMarker] != nil }

  /// Whether an edit has removed items, so that on the server later rows may have slid toward this page.
  public var hasLostItems: Bool { metadata[shortenedMarker] != nil }

  /// The edited page, or this very page if no edit changes it.
  func applying(_ edits: some Sequence<PageEdit<Item>>) -> PaginatorPage {
    edits.reduce(self) { page, edit in
      guard let content = edit(page) else { return page }
      return page.with {
        if content.count < $0.content.count { $0.metadata[shortenedMarker] = "true" }
        $0.content = content
        $0.metadata[editedMarker] = "true"
      }
    }
  }
}
