/// A list's settings. A setting that makes no sense fails the first load with `invalidConfig`.
public struct PagedListConfig: Hashable, Sendable {
  /// The most pages with visible rows to hold. Those farthest from the reader are dropped, and come back on
  /// return. The rows in view stay even if that takes more. Nil keeps them all.
  ///
  /// Rows that the app inserts at an edge count too. The list also exceeds it while the same pages keep
  /// coming back at its edges. `loadNext` and `loadPrevious` can drop the reader's rows, and so can scrolling
  /// if the app does not call `itemDisappeared` and its screen shows `maxPages` − 1 pages' worth of rows or
  /// more.
  public var maxPages: Int?
  /// How far ahead of the reader to load.
  public var prefetch = PagedListPrefetch.adaptive()
  /// How many pages in a row one load may add without a visible row, before it stops and reports more.
  public var maxEmptyPages = 10
  /// Whether an inner gap fills as the reader nears it, as an edge does. If not, only `fill` fills it.
  ///
  /// Scrolling loads at most 10 pages into gaps until another row appears, and none into a gap that a failed
  /// search has left.
  public var fillsGapsOnScroll = true

  /// Whether the snapshot's `slots` have a placeholder for each row of the total that is not loaded. The
  /// source must page by offsets or numbers, and give a total.
  ///
  /// - Cursors, keys with no `numbering`, and a first page with no `totalCount` fail with `invalidConfig`. A
  ///   server that adds pinned rows to every reply fails with `invalidPage`.
  /// - Rows beyond the total still get slots, and an index for which the server gives no row loses its slot.
  ///   A row that comes at two indexes shows once, and its pages are stale.
  /// - Placeholders before the first loaded row have their state in `previous`, those after the last in
  ///   `next`, and the others in `gaps`, whose indexes count items. Nothing is staged.
  /// - When a reply shows that rows have slid, the slots in view are read anew, and count and rows change in
  ///   one snapshot. On a table that keeps changing, the list rests after three rounds, with `isStale` set.
  /// - A pending insert or removal changes the slots and not `totalCount`. A filter takes one slot for each
  ///   loaded row that it hides, so a slot is then no index of the source.
  public var showsPlaceholders = false

  /// Creates the default settings.
  public init() {}

  var problem: String? {
    let counts = [("maxPages", maxPages ?? 1), ("maxEmptyPages", maxEmptyPages)]
    if let (name, count) = counts.first(where: { $0.1 < 1 }) {
      return "\(name) is \(count), and must be at least 1"
    }
    return prefetch.isValid
      ? nil : "a prefetch distance must not be negative, nor its minimum above its maximum"
  }
}

/// How many rows a list keeps loaded ahead of its reader.
public struct PagedListPrefetch: Hashable, Sendable {
  enum Rule: Hashable {
    case off
    case rows(Int)
    case pages(min: Double, max: Double)
  }

  let rule: Rule

  /// Scrolling loads nothing; only `loadNext` and `loadPrevious` do.
  public static var off: Self { Self(rule: .off) }

  /// Loads when at most `rows` rows lie beyond the one that appeared.
  public static func fixed(rows: Int) -> Self { Self(rule: .rows(rows)) }

  /// Follows the reader's speed and the source's latency, within bounds counted in pages.
  ///
  /// The distance is 5 × the speed × the worst of the last 16 latencies. The lists of an account share both.
  /// A screen that nobody scrolls loads more only if it shows half of its page. Cursors load one page at a
  /// time. Offsets, and page numbers with a total, load up to nine.
  public static func adaptive(minPages: Double = 0.5, maxPages: Double = 5) -> Self {
    Self(rule: .pages(min: minPages, max: maxPages))
  }

  var isValid: Bool {
    switch rule {
    case .off: true
    case .rows(let rows): rows >= 0
    case .pages(let min, let max): min >= 0 && min <= max
    }
  }
}
