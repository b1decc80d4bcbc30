import Foundation

/// One thing that a paginator did. Fields that do not apply to the kind are nil.
public struct PaginatorEvent: Sendable, Equatable {
  /// What happened.
  public var kind: Kind
  /// The ``PaginatorConfig/name`` of the paginator.
  public var paginatorName = ""
  /// When it happened. Nil for a provider that records inline, for which it is happening now.
  public var date: Date? {
    get { time.map(Date.init(timeIntervalSinceReferenceDate:)) }
    set { time = newValue?.timeIntervalSinceReferenceDate }
  }
  /// A stored `Date` would make the event's layout dynamic, and every event dearer.
  private var time: TimeInterval?
  /// The page concerned.
  public var page: PageID?
  /// The cache that was hit, or that evicted or failed.
  public var tier: PageOrigin?
  /// Whether only prefetching wanted the page.
  public var isPrefetch = false
  /// The number of the source call, from 1.
  public var attempt: Int?
  /// How long the source call took, or for a retry how long it waits.
  public var duration: Duration?
  /// Why a page was evicted.
  public var evictionReason: EvictionReason?
  /// What failed.
  public var error: PaginatorError?
  /// The text of a notice.
  public var message: String?

  /// Creates an event with no details.
  public init(_ kind: Kind) { self.kind = kind }
}

extension PaginatorEvent {
  /// A kind of event. More may be added.
  public struct Kind: Hashable, Sendable, CustomStringConvertible {
    private enum Name: String {
      case hit, miss, join, request, response, retry, failure, staleServed, cancellation, eviction
      case storeFailure, writeDropped, notice, use
    }
    private let name: Name

    /// The kind's name.
    public var description: String { name.rawValue }

    /// A fetch was answered from a cache.
    public static var hit: Self { Self(name: .hit) }
    /// No cache could answer a fetch.
    public static var miss: Self { Self(name: .miss) }
    /// A fetch that missed shares another fetch's request.
    public static var join: Self { Self(name: .join) }
    /// The source was called.
    public static var request: Self { Self(name: .request) }
    /// The source gave a page.
    public static var response: Self { Self(name: .response) }
    /// A source call failed, and will be repeated.
    public static var retry: Self { Self(name: .retry) }
    /// A request failed for good.
    public static var failure: Self { Self(name: .failure) }
    /// A fetch got a stale page because its request failed.
    public static var staleServed: Self { Self(name: .staleServed) }
    /// A fetch was cancelled while it waited.
    public static var cancellation: Self { Self(name: .cancellation) }
    /// A page was evicted from a cache.
    public static var eviction: Self { Self(name: .eviction) }
    /// A store call failed or stalled.
    public static var storeFailure: Self { Self(name: .storeFailure) }
    /// The store fell too far behind, and a write was dropped.
    public static var writeDropped: Self { Self(name: .writeDropped) }
    /// The reader has reached a page that a list or a sequence loaded ahead.
    public static var use: Self { Self(name: .use) }
    /// Something worth knowing that is no failure, such as an item that a source skipped.
    public static var notice: Self { Self(name: .notice) }
  }

  /// Why a page left a cache. More may be added.
  public struct EvictionReason: Hashable, Sendable, CustomStringConvertible {
    private enum Name: String { case pageCount, bytes, age, invalid, memoryWarning }
    private let name: Name

    /// The reason's name.
    public var description: String { name.rawValue }

    /// The cache held too many pages.
    public static var pageCount: Self { Self(name: .pageCount) }
    /// The cache held too many bytes.
    public static var bytes: Self { Self(name: .bytes) }
    /// The page was too old.
    public static var age: Self { Self(name: .age) }
    /// The validator found the page invalid.
    public static var invalid: Self { Self(name: .invalid) }
    /// The app trimmed memory.
    public static var memoryWarning: Self { Self(name: .memoryWarning) }
  }
}
