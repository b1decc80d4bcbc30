/// Names the cached pages that no source gave: a list's saved rows, and the copies of pages that version 1.1
/// kept.
enum PageCopy {
  static var prefix: String { "paginator.copy/" }

  static func names(_ key: String) -> Bool { key.utf8.starts(with: prefix.utf8) }
}

extension PageID {
  /// The rows that a list has saved to reopen with. Fetch them with `cacheOnly`.
  @_spi(Siblings) public static let savedList = PageID(key: PageCopy.prefix + "list", pageSize: 1)
}
