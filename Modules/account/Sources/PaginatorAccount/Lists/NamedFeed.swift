@_spi(Siblings) import PaginatorCore

/// The paginator of a name, which outlasts its list for a while.
///
/// An app may open a list just to give it a pushed row, many times a second. With a paginator for each, their saves
/// would overwrite each other. So the next list takes this one over, and brings its own source.
final class NamedFeed<Item: Sendable>: Sendable {
  /// A source, for as long as its list holds this.
  final class Loan: Sendable {
    fileprivate let source: any PaginatorDataSource<Item>

    fileprivate init(_ source: any PaginatorDataSource<Item>) { self.source = source }
  }

  fileprivate struct WeakLoan {
    weak var loan: Loan?
  }

  /// Passes each call to the source that was last lent.
  struct Source: PaginatorDataSource {
    let firstKey: String
    let keyTraits: PageKeyTraits
    fileprivate let loans = Locked<[WeakLoan]>([])

    private var current: (any PaginatorDataSource<Item>)? {
      loans.withLock { $0 }.compactMap(\.loan).last?.source
    }

    func fetch(
      _ request: PageRequest<Item>,
      completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
    ) -> PaginatorExecution {
      if let current { return current.fetch(request, completion: completion) }
      completion(.failure(PaginatorError(.cancelled)))
      return .finished
    }
  }

  let paginator: CallbackPaginator<Item>
  private let source: Source

  init(like model: some PaginatorDataSource<Item>, paginator: (Source) -> CallbackPaginator<Item>) {
    source = Source(firstKey: model.firstKey, keyTraits: model.keyTraits)
    self.paginator = paginator(source)
  }

  func fits(_ other: some PaginatorDataSource<Item>) -> Bool {
    other.firstKey == source.firstKey && other.keyTraits == source.keyTraits
  }

  func borrow(_ other: some PaginatorDataSource<Item>) -> Loan {
    let loan = Loan(other)
    // The others are let go outside the lock, since this may be the last to hold one.
    _ = source.loans.withLock { loans in
      let live = loans.compactMap(\.loan)
      loans = (live + [loan]).map(WeakLoan.init)
      return live
    }
    return loan
  }
}
