/// The writes that a store has not answered yet. One that has timed out may still land at any moment, and undo
/// whatever has been done to its page since.
struct UnansweredWrites {
  private var pages: [PageID: (count: Int, isOvertaken: Bool)] = [:]

  /// Whether the store may hold, or come to hold, a page that a later change has replaced or removed.
  func isOvertaken(_ id: PageID) -> Bool { pages[id]?.isOvertaken == true }

  mutating func begin(_ id: PageID) { pages[id, default: (0, false)].count += 1 }

  mutating func end(_ id: PageID) {
    pages[id]?.count -= 1
    if pages[id]?.count == 0 { pages[id] = nil }
  }

  /// Notes a change to `id`, or with nil to any page.
  mutating func overtake(_ id: PageID?) {
    for overtaken in id.map({ [$0] }) ?? Array(pages.keys) { pages[overtaken]?.isOvertaken = true }
  }
}
