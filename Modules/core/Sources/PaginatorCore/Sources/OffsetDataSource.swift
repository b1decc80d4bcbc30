/// A source for APIs that take an offset and a limit. Keys are offsets, starting with "0".
///
/// Offsets advance by the rows received, so a server may cap its replies. The feed also ends at an empty page
/// before its total, since totals are often estimates. With an overlap and neither a total nor `hasMore`,
/// finding the end takes one call more. A list stops asking for the overlap if the server refuses or ignores
/// it, or keeps no order, until a refresh.
///
/// A reply longer than its limit may have pinned rows, which would be skipped over. So at the first one, the
/// source makes one more call with another limit, to tell those from a limit that is ignored.
public struct OffsetDataSource<Item: Sendable>: PaginatorDataSource {
  /// Loads up to `limit` rows from `offset`, and calls `completion` once.
  public typealias Callback =
    @Sendable (
      _ offset: Int, _ limit: Int, _ request: PageRequest<Item>,
      _ completion: @escaping @Sendable (Result<PageSlice<Item>, any Error>) -> Void
    ) -> PaginatorExecution

  /// "0".
  public let firstKey = "0"
  /// Positional.
  public let keyTraits: PageKeyTraits
  private let load: Callback
  let served = ServedPageSizes()

  /// Creates a source from an async closure.
  ///
  /// A list also reads the row before each page, to see whether rows have slid past it. With `checksOverlap`
  /// true, walks and fetches do so too. With false, nothing does.
  public init(
    checksOverlap: Bool? = nil,
    _ load: @escaping @Sendable (_ offset: Int, _ limit: Int) async throws -> PageSlice<Item>
  ) {
    self.init(checksOverlap: checksOverlap) { offset, limit, _, completion in
      PaginatorExecution(running: { try await load(offset, limit) }, completion: completion)
    }
  }

  /// Creates a source from a closure that takes a completion, and also sees the request.
  public init(checksOverlap: Bool? = nil, callback: @escaping Callback) {
    var traits = PageKeyTraits()
    traits.isPositional = true
    traits.numbering = .offsets
    traits.checksOverlap = checksOverlap == true
    traits.offersOverlap = checksOverlap == nil
    traits.pagesPlainly = checksOverlap == false
    keyTraits = traits
    load = callback
  }

  /// Loads one page. A backward page that the server cuts short is filled with further calls, or if rows may
  /// have slid between those, is cut down to its last rows.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    if let problem = request.problem { return .failing(completion, with: problem) }
    guard let key = OffsetKey(request.key, pageSize: request.pageSize) else {
      return .failing(
        completion,
        with: PaginatorError(.invalidKey, reason: "an offset key is a whole number, such as \"40\""))
    }
    let checksOverlap = keyTraits.checksOverlap || keyTraits.offersOverlap && request.wantsOverlap
    let reading = OffsetReading<Item>(
      key: key, request: request, checksOverlap: checksOverlap, served: served)
    return repeatedly(from: reading, completion: completion) { reading, next in
      load(reading.nextOffset, reading.nextLimit, request.forCall(reading.calls)) { result in
        next(
          result.map { slice in
            var reading = reading
            return reading.add(slice).map(Step.done) ?? .again(reading)
          })
      }
    }
  }

  /// The offsets that follow if later pages are as long as this one.
  public func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  ) -> [String] {
    guard let start = page.offset, let first = page.key(toward: direction).flatMap({ Int(position: $0) }),
      first != start
    else { return [] }
    let limit = direction == .forward ? page.totalCount ?? maxPosition : -1
    return stride(from: first, to: limit, by: first - start).prefix(max(count, 0)).map(String.init)
  }
}
