import Foundation
import PaginatorAsync

/// A store of the app's own, with a dictionary where its database would be. It saves each page's `values` whole.
actor DataStore: AsyncPaginatorStore {
  private var records: [PageID: (data: Data, requestedAt: Date)] = [:]

  func readPage(for id: PageID) throws -> PaginatorPage<String>? {
    try records[id].map { PaginatorPage(try JSONDecoder().decode(PageValues<String>.self, from: $0.data)) }
  }

  func writePage(_ page: PaginatorPage<String>, for id: PageID) throws -> PageWriteReceipt {
    let data = try JSONEncoder().encode(page.values)
    records[id] = (data, page.requestedAt)
    return PageWriteReceipt(byteCount: data.count)
  }

  func removePage(for id: PageID) { records[id] = nil }
  func removeAllPages() { records = [:] }

  func listEntries() -> [PageCacheEntry] {
    records.map { PageCacheEntry(id: $0, byteCount: $1.data.count, requestedAt: $1.requestedAt) }
  }
}
