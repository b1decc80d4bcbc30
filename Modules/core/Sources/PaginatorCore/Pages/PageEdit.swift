/// Gives a page's new content, or nil to leave the page alone.
typealias PageEdit<Item: Sendable> = @Sendable (PaginatorPage<Item>) -> [Item]?

private let editedMarker = "paginator.edited"

extension PaginatorPage {
  /// Whether the content is no longer what the source gave, so its checksum and ETag no longer describe it.
  var isEdited: Bool { metadata[editedMarker] != nil }

  /// The edited page, or this very page if no edit changes it.
  func applying(_ edits: some Sequence<PageEdit<Item>>) -> PaginatorPage {
    edits.reduce(self) { page, edit in
      guard let content = edit(page) else { return page }
      return page.with {
        $0.content = content
        $0.metadata[editedMarker] = "true"
      }
    }
  }
}
