/// A list's settings. A setting that makes no sense fails the first load with `invalidConfig`.
public struct PagedListConfig: Hashable, Sendable {
  /// The most pages with visible rows to hold. Those farthest from the reader are dropped, and come back on
  /// return. The rows in view stay even if that takes more. Nil keeps them all.
  public var maxPages: Int?
  /// How far ahead of the reader to load.
  public var prefetch = PagedListPrefetch.adaptive()
  /// How many pages in a row one load may add without a visible row, before it stops and reports more.
  public var maxEmptyPages = 10
  /// Whether an inner gap fills as the reader nears it, as an edge does. If not, only `fill` fills it.
  public var fillsGapsOnScroll = true

  /// Whether the snapshot's `slots` have a placeholder for each row of the total that is not loaded. The
  /// source must page by offsets or numbers, and give a total.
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
