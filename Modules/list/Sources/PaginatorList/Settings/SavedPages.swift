import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// The very pages that a timeline held, and its gaps, for when keys alone would lead to other rows.
/// Apps save this form, so its names stay. A new field must be optional.
struct SavedPages: Hashable, Sendable, Codable {
  struct Page: Hashable, Sendable, Codable {
    let key: String
    /// The reply's own copy key, which tells it from a later one.
    let stamp: String
    /// The key of an earlier copy with the same rows.
    let copyKey: String?
    /// Nil with no gap before it, and otherwise whether it is known to follow the page there.
    let followsGapInOrder: Bool?
  }

  /// How many pages are saved on each side of the reader's. It keeps a timeline from growing with each launch.
  private static var reach: Int { 20 }

  /// In the feed's order.
  let pages: [Page]
  let trails: Sides<[TrailStop]>
  /// Whether these are the timeline. If not, they only stand in for a first page whose key has been taken.
  let isWhole: Bool
  /// Nil if the latest rows were never loaded.
  let hasLatestAtEnd: Bool?

  /// Nil if the keys of a position will do.
  init?<Item, ID>(around page: Int, of chain: PageChain<Item, ID>, firstKey: String) {
    let numbers = chain.numbers
    isWhole = chain.keepsCopies || chain.segments.gaps.contains { !$0.isHidden }
    guard isWhole || chain[page]?.key == firstKey, let middle = numbers.firstIndex(of: page) else {
      return nil
    }
    let reach = isWhole ? Self.reach : 1
    let latest = chain.firstPageSide == .forward ? numbers.count - 1 : 0
    let isParted = chain.segment(ofPage: numbers[latest]) != chain.segment(ofPage: page)
    let saved = numbers.indices.filter { abs($0 - middle) <= reach || $0 == latest && isParted }
    let gaps = Dictionary(
      chain.segments.all.dropFirst().filter { !$0.gapBefore.isHidden }.map {
        ($0.pages.first, $0.gapBefore.isInOrder)
      }
    ) { first, _ in first }
    pages = zip([nil] + saved.map(Optional.some), saved).compactMap { previous, index in
      guard let outline = chain[numbers[index]] else { return nil }
      let (stamp, copyKey) = (outline.page.copyKey, chain.copyKey(of: numbers[index]))
      return Page(
        key: outline.key, stamp: stamp, copyKey: copyKey == stamp ? nil : copyKey,
        followsGapInOrder: previous.flatMap { $0 + 1 < index ? true : gaps[numbers[index]] })
    }
    trails = Sides(
      backward: chain.trail(from: numbers[saved.first ?? middle], toward: .backward),
      forward: chain.trail(from: numbers[saved.last ?? middle], toward: .forward))
    hasLatestAtEnd = chain.keepsCopies ? chain.firstPageSide == .forward : nil
  }
}

extension PaginatorPage {
  /// For a page's copy: the page's own key.
  var copiedKey: String? { metadata["paginator.copyOf"] }

  /// The page of which this is a copy, or else this one.
  var original: PaginatorPage {
    copiedKey.map { key in with { ($0.key, $0.metadata["paginator.copyOf"]) = (key, nil) } } ?? self
  }
}
