/// A source for APIs that give a cursor with each page. The first key is empty, and the closure gets nil for
/// it.
///
/// An empty page that gives its own cursor back ends the feed.
public struct CursorDataSource<Item: Sendable>: PaginatorDataSource {
  /// Loads up to `limit` rows from `cursor` toward `direction`, and calls `completion` once.
  public typealias Callback =
    @Sendable (
      _ cursor: String?, _ direction: PageDirection, _ limit: Int, _ request: PageRequest<Item>,
      _ completion: @escaping @Sendable (Result<CursorSlice<Item>, any Error>) -> Void
    ) -> PaginatorExecution

  /// The empty key.
  public let firstKey = ""
  /// Stable if declared so.
  public private(set) var keyTraits: PageKeyTraits
  private let isDirectional: Bool
  private let load: Callback
  /// Set if cursors may repeat.
  private var repeatedCalls: RepeatedCursorCalls<Item>?

  /// Creates a source whose cursors know their own direction. Its keys are the cursors themselves.
  ///
  /// Set `hasStableKeys` if a cursor names a row, as a keyset does, so that it leads on from that row however
  /// the feed has changed. Offline, a list then follows newer pages by older ones with no gap.
  public init(
    hasStableKeys: Bool = false,
    _ load: @escaping @Sendable (_ cursor: String?, _ limit: Int) async throws -> CursorSlice<Item>
  ) {
    self.init(hasStableKeys: hasStableKeys, isDirectional: false) { cursor, _, limit, _, completion in
      PaginatorExecution(running: { try await load(cursor, limit) }, completion: completion)
    }
  }

  /// Creates a source that is told which way to go, for APIs with `before` and `after` parameters.
  /// A forward key is its cursor; a backward key is `before:` and its cursor.
  public init(
    hasStableKeys: Bool = false,
    directional load:
      @escaping @Sendable (_ cursor: String?, _ direction: PageDirection, _ limit: Int) async throws ->
      CursorSlice<Item>
  ) {
    self.init(hasStableKeys: hasStableKeys, isDirectional: true) { cursor, direction, limit, _, completion in
      PaginatorExecution(running: { try await load(cursor, direction, limit) }, completion: completion)
    }
  }

  /// Creates a source from a closure that takes a completion, and also sees the request.
  /// Unless `isDirectional`, the direction is always `forward`.
  public init(hasStableKeys: Bool = false, isDirectional: Bool, callback: @escaping Callback) {
    var traits = PageKeyTraits()
    traits.isStable = hasStableKeys
    keyTraits = traits
    self.isDirectional = isDirectional
    load = callback
  }

  /// This source, with the cursors toward `direction` declared to give the newest rows and not the nearest,
  /// as `since_id` does. A list then shows a gap where rows may lie between. With nil, no cursor skips.
  public func skippingToNewest(_ direction: PageDirection?) -> Self {
    var source = self
    source.keyTraits.skipsToNewest = direction
    return source
  }

  /// This source, with a cursor allowed to come again for as long as it gives new rows, as a scroll handle
  /// does. Its pages are not cached, and its calls are not cancelled, since the server moves on with each.
  ///
  /// Do not use it with `maxPages` or a saved position. An empty page ends the feed, and the same rows again
  /// are a `keyCycle`. A failed call may have moved the handle on, so its key is `invalidKey` from then on,
  /// unless the server was out of reach or asked for a wait.
  public func allowingRepeatedCursors(_ isAllowed: Bool = true) -> Self {
    var source = self
    source.repeatedCalls = isAllowed ? RepeatedCursorCalls() : nil
    return source
  }

  /// The key of the page that leads from `cursor` toward `direction`, for opening a feed in the middle.
  public func key(for cursor: String, toward direction: PageDirection = .forward) -> String {
    guard isDirectional else { return cursor }
    if direction == .backward { return Self.before + cursor }
    return Self.position(of: cursor) == nil ? cursor : Self.after + cursor
  }

  /// Loads one page.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    if let problem = request.problem { return .failing(completion, with: problem) }
    guard let repeatedCalls else { return call(request, completion: completion) }
    return repeatedCalls.fetch(request, completion: completion) { call(request, completion: $0) }
  }

  private func call(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    let allowsRepeatedCursors = repeatedCalls != nil
    let key = allowsRepeatedCursors ? RepeatedCursor.untagged(request.key) : request.key
    let (cursor, direction) = (isDirectional ? Self.position(of: key) : nil) ?? (key, .forward)
    return load(cursor.isEmpty ? nil : cursor, direction, request.pageSize, request) { result in
      completion(
        result.flatMap { slice in
          var values = values(of: slice, key: key, direction: direction)
          return Result {
            if allowsRepeatedCursors { try RepeatedCursor.tag(&values, askedAs: request.key) }
            return PaginatorPage(values)
          }
        })
    }
  }

  private static var before: String { "before:" }
  private static var after: String { "after:" }

  /// Compares bytes: a cursor that begins with a combining mark would merge with the colon as text.
  private static func position(of key: String) -> (cursor: String, direction: PageDirection)? {
    [(before, PageDirection.backward), (after, .forward)].first { key.utf8.starts(with: $0.0.utf8) }
      .map { (String(decoding: key.utf8.dropFirst($0.0.utf8.count), as: UTF8.self), $0.1) }
  }

  private func values(of slice: CursorSlice<Item>, key: String, direction: PageDirection) -> PageValues<Item>
  {
    func neighbour(_ cursor: String?, _ side: PageDirection) -> String? {
      guard let cursor, !cursor.isEmpty, side != direction || slice.hasMore != false else { return nil }
      let neighbour = self.key(for: cursor, toward: side)
      // Some servers end by giving no rows and the same cursor back.
      return neighbour == key && slice.items.isEmpty && slice.hasMore != true ? nil : neighbour
    }
    var values = slice.caching.values(content: slice.items, key: key, totalCount: slice.totalCount)
    values.prevKey = neighbour(slice.previous, .backward)
    values.nextKey = neighbour(slice.next, .forward)
    let (cursor, onward) =
      direction == .forward ? (slice.next, values.nextKey) : (slice.previous, values.prevKey)
    if let cursor, !cursor.isEmpty, onward == nil {
      values.metadata[direction.lastKeyName] = self.key(for: cursor, toward: direction)
    }
    return values
  }
}
