/// A source over a collection in memory. Keys are offsets, starting with "0".
public struct CollectionDataSource<Item: Sendable>: PaginatorDataSource {
  private let offsets: OffsetDataSource<Item>

  /// Creates a source over a copy of `items`.
  public init(_ items: some Sequence<Item>) {
    let items = Array(items)
    offsets = OffsetDataSource(checksOverlap: false) { offset, limit, _, completion in
      completion(.success(PageSlice(Array(items.dropFirst(offset).prefix(limit)), totalCount: items.count)))
      return .finished
    }
  }

  /// "0".
  public var firstKey: String { offsets.firstKey }

  /// Stable, since the collection never changes.
  public var keyTraits: PageKeyTraits {
    var traits = PageKeyTraits()
    traits.isStable = true
    traits.numbering = .offsets
    return traits
  }

  /// Gives one page, inline.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    // A collection always fills a page, so no call need be spent on finding its cap.
    offsets.served.note(request.pageSize, asked: request.pageSize)
    return offsets.fetch(request, completion: completion)
  }

  /// The offsets that follow.
  public func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  ) -> [String] {
    offsets.predictedKeys(from: page, toward: direction, pageSize: pageSize, count: count)
  }
}
