@_spi(Siblings) import PaginatorCore

/// Names one store of an account: a list's pages, or the edits of one type of item. Apps have its path on disk, so
/// that stays as it is.
struct Scope: Hashable, Sendable {
  private enum Kind: String {
    case list
    case edits
  }

  private let kind: Kind
  /// With the type in the path, pages are never decoded as another type that happens to fit.
  let type: String
  let name: [String]

  static func list(_ name: [String], of type: Any.Type) -> Scope {
    Scope(kind: .list, type: FeedIdentity.name(of: type), name: name)
  }

  static func edits(of type: Any.Type) -> Scope {
    Scope(kind: .edits, type: FeedIdentity.name(of: type), name: [])
  }

  var path: [String] { [kind.rawValue, type] + name }
}

extension Scope {
  /// Nil if the path is no list's.
  init?(listAt path: [String]) {
    guard path.count >= 2, path[0] == Kind.list.rawValue else { return nil }
    self.init(kind: .list, type: path[1], name: Array(path.dropFirst(2)))
  }
}
