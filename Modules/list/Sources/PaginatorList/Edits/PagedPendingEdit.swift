import Foundation

/// An edit that shows at once, overrides every page that arrives, and is not saved until it is committed.
///
/// The first commit or rollback decides. If the last copy is dropped before either, the edit is rolled back.
///
/// While an update is pending, its row keeps the value that it began from, since a refreshed row may already
/// hold the change, and a count would rise twice. Where the result cannot be worked out at the commit, the
/// row is loaded again. That is so if a refresh brought another value, which only `Equatable` items can rule
/// out, or if other edits overtook this one in an order that matters.
///
/// - If a draft's row is pushed, edited or removed under its real ID, that outlasts ``commit(as:)``.
/// - The total changes at the commit, unless a reply has counted the edit already.
/// - After `switchTo`, the edit stays with its own items, and a draft with its paginator.
/// - If a source by position has neither a total nor an overlap, a page that is read between the server's
///   delete and the commit of a removal can skip a row.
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
