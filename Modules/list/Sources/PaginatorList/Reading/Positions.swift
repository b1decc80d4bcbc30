import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// How keys that count turn into offsets and back: `40`, `3`, or a link such as `?page=3`. They are only
/// hints, since rows slide.
struct Positions {
  /// A key, split at its number.
  private struct Numbered {
    let prefix: Substring
    let number: Int
    let suffix: Substring
  }

  /// Far beyond any real feed, and far enough below overflow that sums need no checks.
  static var limit: Int { .max / 2 }

  /// The names under which links count, in lower case and without punctuation.
  private static let pageNames: Set = [
    "page", "p", "pg", "paged", "pagenumber", "pagenum", "pageno", "pageindex",
  ]
  private static let rowNames: Set = [
    "offset", "pageoffset", "skip", "start", "startat", "startindex", "from",
  ]

  private let firstKey: String
  private let isLink: Bool
  private let countsPages: Bool
  private var pattern: Numbered
  /// The most rows that a reply has covered, which is all that is known of a server's cap.
  private(set) var rowsPerPage: Int
  private var hasSeenFullPage = false

  /// Nil if the keys are cursors, or only a reply can show how they count.
  init?(_ traits: PageKeyTraits, firstKey: String, pageSize: Int) {
    guard let numbering = traits.numbering, let first = Self.split(firstKey, isLink: false) else {
      return nil
    }
    self.firstKey = firstKey
    isLink = false
    countsPages = numbering != .offsets
    pattern = first
    rowsPerPage = max(pageSize, 1)
  }

  /// Nil unless the page's neighbour has a key that counts on from its own.
  init?(shownBy page: PaginatorPage<RowHandle>, _ traits: PageKeyTraits, firstKey: String, pageSize: Int) {
    isLink = !traits.isPositional
    guard !isLink || traits.mayHidePositions, let otherKey = page.nextKey ?? page.prevKey,
      let other = Self.split(otherKey, isLink: isLink)
    else { return nil }
    let own = Self.split(page.key, isLink: isLink)?.number
    let step = own.map { abs(other.number - $0) }
    countsPages =
      isLink ? Self.pageNames.contains(Self.name(endingIn: other.prefix)) : step == 1 && page.offset == nil
    // A link's `offset` may be a time or an ID. One that counts moves on by a page.
    let mostStep = countsPages ? 1 : max(pageSize, page.content.count + page.droppedItems.count) + 1
    guard !isLink || (step ?? other.number - 1) <= mostStep else { return nil }
    let isFirst = page.key == firstKey
    let firstOfLinks = countsPages ? (isFirst ? other.number - 1 : 1) : 0
    let first = Self.split(firstKey, isLink: isLink)?.number ?? (isLink ? max(firstOfLinks, 0) : 0)
    self.firstKey = firstKey
    pattern = Numbered(prefix: other.prefix, number: first, suffix: isLink ? other.suffix : "")
    rowsPerPage = max(pageSize, 1)
  }

  mutating func learn(from page: PaginatorPage<RowHandle>) {
    let count = page.content.count + min(page.droppedItems.count, 100_000)
    // Without a total, even the short last page has a next key.
    let mayBeLast = count < rowsPerPage && page.totalCount ?? -1 < 0 && page.key != firstKey
    guard page.nextKey != nil, count > 0, !mayBeLast else { return }
    rowsPerPage = hasSeenFullPage ? max(rowsPerPage, count) : count
    hasSeenFullPage = true
  }

  /// Where a page's first row stood. Rows that are pinned on top of it push that back, so the others keep
  /// theirs.
  func offset(of page: PaginatorPage<RowHandle>) -> Int {
    guard !countsPages, let next = page.nextKey.flatMap(offset) else {
      return page.offset ?? offset(of: page.key) ?? 0
    }
    return next - page.content.count
  }

  func offset(of key: String) -> Int? {
    guard key != firstKey else { return 0 }
    guard let number = Self.split(key, isLink: isLink)?.number else { return nil }
    let count = max(number - pattern.number, 0)
    return countsPages ? min(count, Self.limit / rowsPerPage) * rowsPerPage : count
  }

  /// The key of the page that should hold an offset. Unless it `isAligned`, that page begins there, if keys
  /// count rows.
  func key(holding offset: Int, isAligned: Bool = true) -> String {
    let offset = min(max(offset, 0), Self.limit)
    let page = offset / rowsPerPage
    let count = countsPages ? page : isAligned ? page * rowsPerPage : offset
    return count == 0 ? firstKey : "\(pattern.prefix)\(pattern.number + count)\(pattern.suffix)"
  }

  /// A link's number is that of a counting parameter, and any other key's is its first.
  private static func split(_ key: String, isLink: Bool) -> Numbered? {
    let isDigit = { (character: Character) in character.isASCII && character.isNumber }
    for digits in key.split(whereSeparator: { !isDigit($0) }) {
      let (prefix, suffix) = (key[..<digits.startIndex], key[digits.endIndex...])
      let isWholeValue = prefix.last == "=" && (suffix.isEmpty || suffix.first == "&")
      let counts = isWholeValue && pageNames.union(rowNames).contains(name(endingIn: prefix))
      guard !isLink || counts, let number = Int(digits), number <= limit else { continue }
      return Numbered(prefix: prefix, number: number, suffix: suffix)
    }
    return nil
  }

  /// `page[number]` gives `pagenumber`.
  private static func name(endingIn prefix: Substring) -> String {
    let name = String(prefix.reversed().prefix { $0 != "?" && $0 != "&" }.reversed())
    return (name.removingPercentEncoding ?? name).lowercased().filter(\.isLetter)
  }
}
