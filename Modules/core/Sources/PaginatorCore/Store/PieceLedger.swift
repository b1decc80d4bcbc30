/// The pieces that this launch has met in a store, so that a page's can be deleted without listing the store.
struct PieceLedger {
  /// For each page, the sizes of its pieces. One that only a head has named counts as 0.
  private var byteCounts: [PageID: [PageID: Int]] = [:]
  private var hasListed = false
  private var hasMetUnreadableHead = false

  /// Whether a page may have pieces that only a listing would show.
  var needsListing: Bool { hasMetUnreadableHead && !hasListed }

  func pieces(of page: PageID) -> [PageID] { byteCounts[page]?.keys.sorted { $0.key < $1.key } ?? [] }

  /// The size of a page with its pieces.
  func byteCount(of page: PageID, head: Int) -> Int {
    byteCounts[page]?.values.reduce(head) { $0.addingClamped($1) } ?? head
  }

  mutating func note(_ piece: PageID, of page: PageID, byteCount: Int? = nil) {
    let byteCount = byteCount ?? byteCounts[page]?[piece] ?? 0
    byteCounts[page, default: [:]][piece] = byteCount
  }

  mutating func noteUnreadableHead() { hasMetUnreadableHead = true }

  /// Takes note of a store's records, and gives one entry for each page. Pieces whose head is gone count as a
  /// page too, so that clearing and eviction reach them.
  mutating func pages(listedAs records: [PageCacheEntry]) -> [PageCacheEntry] {
    hasListed = true
    var pages = OrderedMap<PageID, PageCacheEntry>()
    for record in records where PageLayout.owner(of: record.id) == nil { pages.set(record, for: record.id) }
    for record in records {
      guard let owner = PageLayout.owner(of: record.id) else { continue }
      note(record.id, of: owner, byteCount: record.byteCount)
      var page = pages[owner] ?? PageCacheEntry(id: owner, byteCount: 0, requestedAt: record.requestedAt)
      page.byteCount = page.byteCount.addingClamped(record.byteCount)
      // The head's digest leaves out the rows of the pieces.
      page.metadata = nil
      pages.set(page, for: owner)
    }
    return pages.values
  }

  mutating func forget(_ piece: PageID, of page: PageID) {
    byteCounts[page]?[piece] = nil
    if byteCounts[page]?.isEmpty == true { byteCounts[page] = nil }
  }
}
