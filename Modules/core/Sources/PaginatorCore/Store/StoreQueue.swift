/// The changes that wait for a store, in order, with those to one page coalesced.
struct StoreQueue<Item: Sendable> {
  struct Entry {
    let number: Int
    var change: StoreChange<Item>
    var done: Done?
    /// A write that took a delete's place must still delete if it is dropped or fails.
    var replacesDelete = false
  }

  private let maxWrites: Int
  private var lastNumber = 0
  /// The running entry stays here until it finishes, so that reads see it.
  private var entries = OrderedMap<Int, Entry>()
  private var lastRunning = 0
  private var waitingWrites = OrderedMap<Int, PageID>()
  private var latestForPage: [PageID: Int] = [:]
  /// The entries that may touch any page.
  private var broadChanges = OrderedMap<Int, Entry>()

  init(maxWrites: Int) { self.maxWrites = maxWrites }

  var pageIDs: [PageID] { entries.values.reversed().compactMap { $0.change.pageID } }

  var isRunning: Bool { entries.first.map { $0.key <= lastRunning } ?? false }

  /// Queues a change. Returns the page whose write was dropped to make room, if any.
  mutating func add(_ change: StoreChange<Item>, done: Done? = nil, _ effects: inout Effects) -> PageID? {
    var entry = coalescing(change, &effects) ?? Entry(number: lastNumber + 1, change: change, done: done)
    lastNumber = max(lastNumber, entry.number)
    switch change {
    case .write(let id, _):
      waitingWrites.set(id, for: entry.number)
      // Reads see only a page's latest entry, so this one also stands for a delete still ahead of it.
      if latestForPage[id].flatMap({ entries[$0] })?.replacesDelete == true { entry.replacesDelete = true }
    case .remove:
      waitingWrites.remove(entry.number)
      entry.replacesDelete = true
    case .flush, .outdate, .saveRecords: break
    default: broadChanges.set(entry, for: entry.number)
    }
    entries.set(entry, for: entry.number)
    if let id = change.pageID { latestForPage[id] = entry.number }
    return waitingWrites.count > maxWrites ? dropOldestWrite(&effects) : nil
  }

  /// Starts the next entry, unless one is running.
  mutating func startNext() -> Entry? {
    guard !isRunning, let first = entries.first?.value else { return nil }
    lastRunning = first.number
    waitingWrites.remove(first.number)
    return first
  }

  /// Removes and returns every entry that is not running.
  mutating func removeWaiting() -> [Entry] {
    let waiting = entries.values.filter { $0.number > lastRunning }
    for entry in waiting { remove(entry) }
    return waiting
  }

  /// The changes that a read of `id` must see, oldest first. If the first is to that page alone, the store
  /// need not be asked.
  func changes(affecting id: PageID) -> [StoreChange<Item>] {
    let own = latestForPage[id].flatMap { entries[$0] }
    let broad = broadChanges.values.filter { $0.number > own?.number ?? 0 }
    return ((own.map { [$0] } ?? []) + broad).map { $0.change }
  }

  /// The page's waiting entry with `change` in place of its own, unless a broad change lies between them.
  private func coalescing(_ change: StoreChange<Item>, _ effects: inout Effects) -> Entry? {
    guard let id = change.pageID, let number = latestForPage[id],
      number > max(lastRunning, broadChanges.last?.key ?? 0), var entry = entries[number]
    else { return nil }
    effects.release(entry.change)
    entry.change = change
    return entry
  }

  private mutating func dropOldestWrite(_ effects: inout Effects) -> PageID? {
    guard let (number, id) = waitingWrites.first, var entry = entries[number] else { return nil }
    effects.release(entry.change)
    entry.change = entry.replacesDelete ? .remove(id) : .outdate(id)
    entries.set(entry, for: number)
    waitingWrites.remove(number)
    return id
  }

  mutating func remove(_ entry: Entry) {
    entries.remove(entry.number)
    waitingWrites.remove(entry.number)
    broadChanges.remove(entry.number)
    if let id = entry.change.pageID, latestForPage[id] == entry.number { latestForPage[id] = nil }
  }
}
