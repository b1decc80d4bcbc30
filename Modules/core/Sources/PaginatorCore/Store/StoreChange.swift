/// One change that a store has yet to make.
indirect enum StoreChange<Item: Sendable>: Sendable {
  case write(PageID, PaginatorPage<Item>)
  case remove(PageID)
  /// Keeps a page from passing as fresh, since a newer one will not be written over it.
  case outdate(PageID)
  /// Removes the pages of one key, whatever their size. Those `inUse` can go even if the store cannot be listed.
  case removeKey(String, inUse: Set<PageID>, matches: @Sendable (PageID) -> Bool)
  case removeAll
  case markAllStale
  case saveRecords(any RecordWriter<Item>)
  /// Its turn shows that everything before it is done, and is when failed changes are tried again.
  case flush

  /// The one page that it changes, if it is that narrow.
  var pageID: PageID? {
    switch self {
    case .write(let id, _), .remove(let id), .outdate(let id): id
    default: nil
    }
  }

  /// What the store will hold under `id` after `changes`. It may run the app's code.
  static func outcome(of changes: [Self], for id: PageID, holding page: PaginatorPage<Item>?)
    -> PaginatorPage<Item>?
  {
    changes.reduce(page) { $1.outcome(for: id, holding: $0) }
  }

  private func outcome(for id: PageID, holding page: PaginatorPage<Item>?) -> PaginatorPage<Item>? {
    switch self {
    case .write(let written, let new): written == id ? new : page
    case .remove(let removed), .outdate(let removed): removed == id ? nil : page
    case .removeKey(_, _, let matches): matches(id) ? nil : page
    case .removeAll: nil
    case .markAllStale: page?.markedStale()
    case .saveRecords, .flush: page
    }
  }
}
