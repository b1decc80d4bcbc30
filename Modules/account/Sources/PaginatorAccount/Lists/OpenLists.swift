@_spi(Siblings) import PaginatorCore

/// An account's lists by their names. A list that has closed leaves only its type, and that not for long.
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
    var searches: [OpenList] = []
    /// So that a name which two screens use in turn, for two types, is refused too.
    var closedTypes: [[String]: Any.Type] = [:]

    func find(_ name: [String], of type: Any.Type) -> Finding {
      if let other = latest[name]?.type ?? closedTypes[name], other != type { return .takenBy(other) }
      return latest[name]?.entry.list.map(Finding.open) ?? .closed
    }
  }

  private static var mostClosedTypes: Int { 256 }

  private let state = Locked(State())

  var all: [OpenList] { withEntries(startingWith: []) { _ in } }

  func find(_ name: [String], of type: Any.Type) -> Finding { state.withLock { $0.find(name, of: type) } }

  /// Returns false if another thread has opened a list of that name meanwhile.
  func add(_ entry: OpenList, of type: Any.Type) -> Bool {
    guard let name = entry.scope?.name else { return false }
    // The finding is let go outside the lock, since it may be the last to hold its list.
    let finding = state.withLock { state in
      let finding = state.find(name, of: type)
      guard case .closed = finding else { return finding }
      entry.follow(state.latest[name]?.entry)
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

  func remove(_ entry: OpenList) {
    guard let name = entry.scope?.name else { return }
    state.withLock { state in
      state.byPrefix.remove(entry, named: name)
      guard state.latest[name]?.entry === entry else { return }
      if state.closedTypes.count >= Self.mostClosedTypes { state.closedTypes = [:] }
      state.closedTypes[name] = state.latest.removeValue(forKey: name)?.type
    }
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
