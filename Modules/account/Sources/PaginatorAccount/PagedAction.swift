@_spi(Siblings) import PaginatorCore

/// Something that the user has done, such as a like or a post, which an account saves and sends when it can.
///
/// It is saved as JSON, so a later version of the app must be able to decode it.
///
/// Until a repeat after a lost answer has been answered, a list may show both a draft and its post, and a
/// count that the action raises may be too high.
public protocol PagedAction: Codable, Sendable {
  /// The name under which it is saved. By default that is the type's, with its module. Give one of your own if the type
  /// is renamed, or is compiled into an extension too.
  static var savedName: String { get }

  /// Says how the action looks until the server has taken it. By default it changes nothing.
  ///
  /// It is called several times, on a background queue and in later launches too. So it must depend on the action alone.
  func show(in edits: PagedEdits)
}

extension PagedAction {
  /// The type's name, with its module.
  public static var savedName: String { FeedIdentity.name(of: Self.self) }

  /// Changes nothing.
  public func show(in edits: PagedEdits) {}
}
