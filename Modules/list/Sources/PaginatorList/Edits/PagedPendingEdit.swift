/// An edit that shows at once, overrides every page that arrives, and stays out of the caches until it is
/// committed. The first commit or rollback decides. Dropping it decides nothing.
public struct PagedPendingEdit<Item: Sendable>: Sendable {
  /// What became of the edit when it began.
  public let result: PagedEditResult
  private let onCommit: @Sendable (Item?) -> Void
  private let onRollBack: @Sendable () -> Void

  /// Creates an edit that calls the closures given, as a stub in an app's tests would return.
  public init(
    result: PagedEditResult, onCommit: @escaping @Sendable (Item?) -> Void,
    onRollBack: @escaping @Sendable () -> Void
  ) {
    self.result = result
    self.onCommit = onCommit
    self.onRollBack = onRollBack
  }

  static var nothing: Self { Self(result: .notFound, onCommit: { _ in }, onRollBack: {}) }

  /// Makes the edit lasting, and writes it through to the caches.
  ///
  /// - Parameter item: The server's form of the updated or inserted item, whose ID may differ.
  public func commit(as item: Item? = nil) { onCommit(item) }

  /// Takes the edit back. A removed row returns to its place.
  public func rollBack() { onRollBack() }
}
