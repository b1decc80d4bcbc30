/// An edit that shows at once, overrides every page that arrives, and stays out of the caches until it is
/// committed. The first commit or rollback decides. Dropping it decides nothing.
public struct PagedPendingEdit<Item: Sendable>: Sendable {
  /// What became of the edit when it began.
  public let result: PagedEditResult
  let onCommit: @Sendable (Item?) -> Void
  let onRollBack: @Sendable () -> Void

  /// Makes the edit lasting, and writes it through to the caches.
  ///
  /// - Parameter item: The server's form of the updated or inserted item, whose ID may differ.
  public func commit(as item: Item? = nil) { onCommit(item) }

  /// Takes the edit back. A removed row returns to its place.
  public func rollBack() { onRollBack() }
}
