import Foundation

/// How copies of pages are named. A copy outlives its page when a newer reply takes that page's key.
enum PageCopy {
  private static var prefix: String { "paginator.copy/" }
  /// Leaves room under the limit on a key's length.
  private static var longestKey: Int { 256 }

  static func key<Item>(for page: PaginatorPage<Item>) -> String {
    prefix + String(page.requestedAt.timeIntervalSinceReferenceDate.bitPattern, radix: 16)
      + suffix(for: page.key)
  }

  static func names(_ key: String) -> Bool { key.utf8.starts(with: prefix.utf8) }

  static func names(_ key: String, copyOf original: String) -> Bool {
    let rest = key.utf8.dropFirst(prefix.utf8.count).drop { $0 != UInt8(ascii: "/") }
    return names(key) && rest.elementsEqual(suffix(for: original).utf8)
  }

  static func make<Item>(of page: PaginatorPage<Item>, at date: Date) -> PaginatorPage<Item> {
    page.with {
      $0.key = key(for: page)
      $0.metadata["paginator.copyOf"] = page.key
      $0.metadata["paginator.copiedAt"] = "\(date.timeIntervalSinceReferenceDate)"
    }
  }

  private static func suffix(for key: String) -> String {
    "/" + String(key.unicodeScalars.prefix(longestKey))
  }
}

extension PaginatorPage {
  /// The key under which a copy of this very reply is kept. Fetch it with `cacheOnly`.
  @_spi(Siblings) public var copyKey: String { PageCopy.key(for: self) }
}
