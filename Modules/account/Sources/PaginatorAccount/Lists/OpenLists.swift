@_spi(Siblings) import PaginatorCore

/// An account's lists by their names. Of those that have closed, only the last few leave anything.
final class OpenLists: Sendable {
  enum Finding {
    case open(any AnyList)
    case closed
    /// The name is in use for another type of item.
    case takenBy(Any.Type)
  }

  private struct State {
    /// The last list of each name, and its type of item.
    var latest: [[String]: (entry: OpenList, type: Any.Type)] = [:]
    /// Those, and the earlier ones that are still closing.
    var byPrefix = PrefixIndex<OpenList>()
    /// The last to have closed, whose paginators the next lists of their names take over. The oldest is first.
    var retired: [OpenList] = []
    var searches: [OpenList] = []
    /// So that a name which two screens use in turn, for two types, is refused too.
    var closedTypes: [[String]: Any.Type] = [:]

    mutating func remove(_ entry: OpenList) {
      guard let name = entry.scope?.name else { return }
      byPrefix.remove(entry, named: name)
      guard latest[name]?.entry === entry else { return }
      if closedTypes.count >= mostClosedTypes { closedTypes = [:] }
      closedTypes[name] = latest.removeValue(forKey: name)?.type
    }

    func find(_ name: [String], of type: Any.Type) -> Finding {
      if let other = latest[name]?.type ?? closedTypes[name], other != type { return .takenBy(other) }
      return latest[name]?.entry.list.map(Finding.open) ?? .closed
    }
  }

  private static var mostRetired: Int { 8 }
  private static var mostClosedTypes: Int { 256 }

  private let state = Locked(State())

  var all: [OpenList] { withEntries(startingWith: []) { _ in } }

  func find(_ name: [String], of type: Any.Type) -> Finding { state.withLock { $0.find(name, of: type) } }

  func lastEntry(named name: [String]) -> OpenList? { state.withLock { $0.latest[name]?.entry } }

  /// Returns false if another thread has opened a list of that name meanwhile.
  func add(_ entry: OpenList, of type: Any.Type) -> Bool {
    guard let name = entry.scope?.name else { return false }
    // The finding is let go outside the lock, since it may be the last to hold its list.
    let finding = state.withLock { state in
      let finding = state.find(name, of: type)
      guard case .closed = finding else { return finding }
      let last = state.latest[name]?.entry
      entry.follow(last)
      // One paginator is to be invalidated once.
      if let last, last.feed === entry.feed { state.byPrefix.remove(last, named: name) }
      state.latest[name] = (entry, type)
      state.byPrefix.insert(entry, named: name)
      return finding
    }
    if case .closed = finding { return true } else { return false }
  }

  func addSearch(_ entry: OpenList) {
    let ended = Set(state.withLock { $0.searches }.filter { $0.list == nil })
    state.withLock { $0.searches = $0.searches.filter { !ended.contains($0) } + [entry] }
  }

  /// Comes when a list has closed and stored its pages. Returns false if a later list has its name by now.
  func retire(_ entry: OpenList) -> Bool {
    // The entries that go are let go outside the lock.
    let (isLatest, _) = state.withLock { state -> (Bool, [OpenList]) in
      let isLatest = entry.scope.map { state.latest[$0.name]?.entry === entry } ?? false
      if isLatest { state.retired.append(entry) }
      let leaving = isLatest ? Array(state.retired.dropLast(Self.mostRetired)) : [entry]
      state.retired = state.retired.suffix(Self.mostRetired)
      for old in leaving { state.remove(old) }
      return (isLatest, leaving)
    }
    return isLatest
  }

  /// Gives the lists under a prefix. No other opens or closes until `body` has run.
  func withEntries(startingWith prefix: [String], _ body: ([OpenList]) -> Void) -> [OpenList] {
    state.withLock { state in
      let entries = Array(state.byPrefix[prefix]) + (prefix.isEmpty ? state.searches : [])
      body(entries)
      return entries
    }
  }
}
