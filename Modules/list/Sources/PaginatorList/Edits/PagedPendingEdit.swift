import Foundation

/// An edit that shows at once, overrides every page that arrives, and is not saved until it is committed.
///
/// The first commit or rollback decides. If the last copy is dropped before either, the edit is rolled back.
public struct PagedPendingEdit<Item: Sendable>: Sendable {
  /// `Sendable` is guarded by `lock`.
  private final class Handle: @unchecked Sendable {
    typealias Ends = (commit: @Sendable (Item?) -> Void, rollBack: @Sendable () -> Void)

    private let lock = NSLock()
    private var ends: Ends?

    init(_ ends: Ends) { self.ends = ends }

    deinit { ends?.rollBack() }

    func take() -> Ends? { lock.withLock { ends.take() } }
  }

  /// What became of the edit when it began.
  public let result: PagedEditResult
  private let handle: Handle

  /// Creates an edit that calls one of the closures given, once, as a stub in an app's tests would return.
  public init(
    result: PagedEditResult, onCommit: @escaping @Sendable (Item?) -> Void,
    onRollBack: @escaping @Sendable () -> Void
  ) {
    self.result = result
    handle = Handle((onCommit, onRollBack))
  }

  static var nothing: Self { Self(result: .notFound, onCommit: { _ in }, onRollBack: {}) }

  /// Makes the edit lasting.
  ///
  /// - Parameter item: The server's form of the updated or inserted item, whose ID may differ.
  public func commit(as item: Item? = nil) { handle.take()?.commit(item) }

  /// Takes the edit back. A removed row returns to its place.
  public func rollBack() { handle.take()?.rollBack() }
}
