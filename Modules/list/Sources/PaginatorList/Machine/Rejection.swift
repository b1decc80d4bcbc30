import PaginatorAsync

/// The last key that the source rejected, as it does an expired cursor.
///
/// One refresh in place usually brings new keys. It is not tried again until a page has loaded, and never for the
/// same key, or a source that rejects every key would be read for ever.
struct Rejection {
  private var error: PaginatorError?
  private var mayRefresh = true

  /// The error that `key` was rejected with, if it was.
  func error(for key: String?) -> PaginatorError? { error?.key == key ? error : nil }

  /// Returns true if `error` is a rejection that a refresh should answer.
  mutating func note(_ error: PaginatorError) -> Bool {
    guard error.code == .invalidKey else { return false }
    defer { (self.error, mayRefresh) = (error, false) }
    return mayRefresh
  }

  mutating func noteLoadedPage() { mayRefresh = true }
}
