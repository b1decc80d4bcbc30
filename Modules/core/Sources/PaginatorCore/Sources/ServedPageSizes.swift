/// The most rows that a server has given for each size asked, which is all that is known of its cap.
final class ServedPageSizes: Sendable {
  private let largest = Locked<[Int: Int]>([:])
  private let limitRule = Locked<Bool?>(nil)

  /// Why replies are longer than was asked, once one has been: the server ignores the limit, or else adds rows.
  var ignoresLimit: Bool? {
    get { limitRule.withLock { $0 } }
    set { limitRule.withLock { $0 = newValue } }
  }

  /// Notes a reply, and returns the most rows seen for that size so far.
  @discardableResult
  func note(_ rowCount: Int, asked size: Int) -> Int {
    largest.withLock { largest in
      let most = max(largest[size] ?? 0, rowCount)
      largest[size] = most
      return most
    }
  }
}

/// Far beyond any real feed, and far enough below overflow that key arithmetic needs no checks.
let maxPosition = Int.max / 2

extension Int {
  /// Reads only the form in which keys are written, so that one page has one key.
  init?(position text: some StringProtocol) {
    guard let value = Int(text), (0...maxPosition).contains(value), String(value) == text else { return nil }
    self = value
  }
}
