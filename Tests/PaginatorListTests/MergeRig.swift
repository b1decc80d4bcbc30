import PaginatorList
import PaginatorTesting
import TestSupport

/// Servers whose posts rise by ID, and a merge of them.
struct MergeRig {
  let servers: [FakePageServer<Post>]
  let sources: [ControlledDataSource<Post>]
  let onFailure: MergeFailurePolicy

  init(
    _ ids: [[Int]], _ pagings: [Paging] = [.cursors, .checkedOffsets],
    onFailure: MergeFailurePolicy = .failPage
  ) {
    servers = ids.map { server($0) }
    sources = servers.enumerated().map { number, posts in
      let source = pagings[number % pagings.count].source(of: posts)
      return ControlledDataSource<Post>(source)
    }
    self.onFailure = onFailure
  }

  /// The even numbers below 60, and the odd ones.
  static func evenAndOdd(onFailure: MergeFailurePolicy = .failPage) -> Self {
    Self([0, 1].map { Array(stride(from: $0, to: 60, by: 2)) }, onFailure: onFailure)
  }

  /// A new one each time, as after a launch.
  var merged: MergedDataSource<Post> {
    MergedDataSource(sources, by: { $0.id < $1.id }, onFailure: onFailure)
  }

  var callCount: Int { sources.map(\.requests.count).reduce(0, +) }
}

extension PaginatorDataSource {
  /// For a source that answers inline.
  func page(_ key: String? = nil, size: Int) throws -> PaginatorPage<Item> {
    let outcome = Box<Result<PaginatorPage<Item>, any Error>>(.failure(PaginatorError(.timedOut)))
    _ = fetch(PageRequest(key: key ?? firstKey, pageSize: size)) { outcome.value = $0 }
    return try outcome.value.get()
  }
}

/// Follows the keys to the end, asking `source` anew for each page.
func walk<Item>(
  _ source: @autoclosure () -> some PaginatorDataSource<Item>, size: Int, between: () -> Void = {}
) throws -> [PaginatorPage<Item>] {
  var pages = [try source().page(size: size)]
  while let key = pages.last?.nextKey, pages.count < 1000 {
    between()
    pages.append(try source().page(key, size: size))
  }
  return pages
}

func failure(of body: () throws -> Any) -> PaginatorError? {
  do { _ = try body() } catch { return error as? PaginatorError }
  return nil
}
