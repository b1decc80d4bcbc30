/// A source whose items are made from those of another. `map` and `compactMap` create one.
public struct MappedDataSource<Item: Sendable>: PaginatorDataSource {
  private typealias Completion = @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void

  private let base: any PaginatorDataSource
  private let dropsItems: Bool
  private let load: @Sendable (PageRequest<Item>, @escaping Completion) -> PaginatorExecution
  private let predict: @Sendable (PaginatorPage<Item>, PageDirection, Int, Int) -> [String]

  fileprivate init<Base: PaginatorDataSource>(
    _ base: Base, dropsItems: Bool, transform: @escaping @Sendable (Base.Item) throws -> Item?
  ) {
    let mapping = PageMapping(base: base, transform: transform)
    (self.base, self.dropsItems) = (base, dropsItems)
    load = { mapping.fetch($0, completion: $1) }
    predict = {
      base.predictedKeys(
        from: PaginatorPage($0.values.replacingContent([])), toward: $1, pageSize: $2, count: $3)
    }
  }

  /// That of the other source.
  public var firstKey: String { base.firstKey }

  /// Those of the other source. After `compactMap` they have no `numbering`.
  public var keyTraits: PageKeyTraits {
    var traits = base.keyTraits
    if dropsItems { traits.numbering = nil }
    return traits
  }

  /// Loads one page, and transforms its items.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution { load(request, completion) }

  /// Those of the other source, which is shown the page without its items.
  public func predictedKeys(
    from page: PaginatorPage<Item>, toward direction: PageDirection, pageSize: Int, count: Int
  ) -> [String] { predict(page, direction, pageSize, count) }
}

extension PaginatorDataSource {
  /// This source with each item transformed. Keys, totals, overlap checks and revalidation stay as they are.
  ///
  /// `transform` runs on any thread, perhaps twice for one item. If it throws, the page fails with that error as its cause.
  ///
  /// This source is shown a `stalePage` with keys and metadata, and no items. If it replies with any other
  /// empty page, it is asked again with no stale page.
  public func map<Mapped: Sendable>(_ transform: @escaping @Sendable (Item) throws -> Mapped)
    -> MappedDataSource<Mapped>
  {
    MappedDataSource(self, dropsItems: false) { .some(try transform($0)) }
  }

  /// Like ``map(_:)``, but an item for which `transform` gives nil is dropped.
  ///
  /// Totals still count the dropped items. No key is known to hold a given index any more, so placeholders and
  /// `items(in:pageSize:)` fail with `invalidConfig`.
  public func compactMap<Mapped: Sendable>(_ transform: @escaping @Sendable (Item) throws -> Mapped?)
    -> MappedDataSource<Mapped>
  {
    MappedDataSource(self, dropsItems: true, transform: transform)
  }
}
