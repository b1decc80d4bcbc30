import PaginatorAsync

/// A committed edit. Each states a result rather than a step, so applying it twice is harmless.
indirect enum ListEdit<Item: Sendable, ID: Hashable & Sendable>: Sendable {
  /// Puts `item` in the place of the row `id`. Its own ID may be another.
  case put(Item, itemID: ID, for: ID)
  case remove(ID)
  case insert(Item, itemID: ID, InsertionTarget<ID>)
  case move(Item, itemID: ID, InsertionTarget<ID>)

  /// Whether it puts a row in a place, which is a place in one feed only.
  var placesRow: Bool {
    switch self {
    case .insert, .move: true
    case .put, .remove: false
    }
  }

  /// What it is to the other feeds that may hold its row.
  var outsideItsFeed: Self? {
    switch self {
    case .put, .remove: self
    case .insert(let item, let id, _): .put(item, itemID: id, for: id)
    case .move: nil
    }
  }

  /// The row that it takes from its place.
  var vacatedID: ID? {
    switch self {
    case .remove(let id), .move(_, let id, _): id
    case .put, .insert: nil
    }
  }
}

indirect enum InsertionTarget<ID: Sendable>: Sendable {
  case edge(FeedEdge)
  case beside(ID, PageDirection)

  var edge: FeedEdge? {
    if case .edge(let edge) = self { edge } else { nil }
  }
}

/// One end of a feed.
struct FeedEdge: Hashable, Sendable {
  /// How to recognize the page there. A missing key alone does not do it: a one-way source gives none in its
  /// other direction. Apps have this form on disk, so its names stay.
  struct Marks: Hashable, Sendable, Codable {
    /// Whether the source is known to give keys this way.
    var sourceLeadsThisWay: Bool
    /// Otherwise: the first page, and the page at which the window ends.
    var keys: [String]
    /// The first key, if its page counts as this end although it links to newer rows, as Mastodon's does.
    var firstKey: String?
    /// No page had come to show at which end the first one lies.
    var isGuess: Bool?
  }

  let direction: PageDirection
  var marks: Marks

  func isReached<Item>(by page: PaginatorPage<Item>) -> Bool {
    let key = page.copiedKey ?? page.key
    let endsFeed =
      page.key(toward: direction) == nil && (marks.sourceLeadsThisWay || marks.keys.contains(key))
    // A chat's first page is its latest: it links to older rows, and has none after it.
    let isOtherEnd = marks.isGuess == true && page.key(toward: direction.opposite) == nil
    return endsFeed || key == marks.firstKey && !isOtherEnd
  }
}

extension FeedEdge {
  /// `machine` is nil unless a list holds some of the feed's pages.
  init(_ direction: PageDirection, of machine: ListMachine?, firstKey: String, traits: PageKeyTraits) {
    let end = machine.flatMap {
      $0.timeline.isAtEnd(direction) ? $0.timeline.edgePiece(direction)?.reply : nil
    }
    let isFirstPagesEnd = machine?.source.isFirstPage(at: direction) ?? (direction == .backward)
    let marks = Marks(
      sourceLeadsThisWay: traits.isPositional || machine?.source.leads[direction] == true,
      keys: [firstKey, end?.key].compactMap { $0 },
      firstKey: isFirstPagesEnd && !traits.isPositional ? firstKey : nil, isGuess: machine == nil ? true : nil
    )
    self.init(direction: direction, marks: marks)
  }
}
