@_spi(Siblings) import PaginatorCore

/// The accounts that this process has open. An app may have opened one user's twice, and a logout ends both.
enum LiveAccounts {
  private struct Opening {
    let location: String
    weak var group: PaginatorGroup?
  }

  private static let openings = Locked<[Opening]>([])

  static func add(_ group: PaginatorGroup, at location: String) {
    openings.withLock { $0 = $0.filter { $0.group != nil } + [Opening(location: location, group: group)] }
  }

  /// Those that have not logged out.
  static func groups(at location: String) -> [PaginatorGroup] {
    openings.withLock { $0.filter { $0.location == location }.compactMap(\.group) }.filter { !$0.isPurged }
  }
}
