import Foundation

/// UUIDs that count on from a random one, which spares each request a system call.
private enum IdempotencyKeys {
  private static let start = UUID().uuidString
  private static let last = Locked(UInt64(start.suffix(12), radix: 16) ?? 0)
  private static let prefix = String(start.dropLast(12))

  static func next() -> String {
    let number = last.withLock { last in
      last = (last + 1) & (1 << 48 - 1)
      return last
    }
    return prefix + String(number | 1 << 48, radix: 16, uppercase: true).dropFirst()
  }
}

/// What a paginator asks of its source, in one attempt.
public struct PageRequest<Item: Sendable>: Sendable {
  /// The page's key.
  public var key: String
  /// How many items to give.
  public var pageSize: Int
  /// The highest priority among the fetches that are waiting.
  public var priority = PaginatorPriority.high
  /// Whether only prefetches are waiting.
  public var isPrefetch = false
  /// The number of this attempt, from 1.
  public var attempt = 1
  /// The same in every attempt of one request, and different between requests.
  public var idempotencyKey = IdempotencyKeys.next()
  /// When this attempt began, on the paginator's clock. Count an expiry from here.
  public var requestedAt = Date()
  /// The cached page that is to be replaced. If the server says that it is unchanged, give it back.
  public var stalePage: PaginatorPage<Item>?
  /// Reports something that is no failure, such as a skipped item, as a `notice` event.
  public var notify: @Sendable (String) -> Void = { _ in }

  /// Creates a first attempt.
  public init(key: String, pageSize: Int) {
    self.key = key
    self.pageSize = pageSize
  }

  /// A paginator never sends such a request, but an app can call a source itself.
  var problem: PaginatorError? { PaginatorFetchRequest(key: key, pageSize: pageSize).problem }
}
