/// The pager that an app writes by hand: an array, the next cursor, and a load when the end is a page away.
@MainActor final class PlainPager {
  typealias Load = @Sendable (_ page: Int) async throws -> [SamplePost]

  private(set) var posts: [SamplePost] = []
  var onChange: (_ rowCount: Int) -> Void = { _ in }

  private let pageCount: Int
  private let load: Load
  private var indices: [Int: Int] = [:]
  private var loadedPages = 0
  private var loading: Task<Void, any Error>?

  init(pageCount: Int, load: @escaping Load) {
    self.pageCount = pageCount
    self.load = load
  }

  func itemAppeared(_ id: Int) {
    if let index = indices[id], posts.count - index <= 20 { loadNext() }
  }

  @discardableResult
  func loadNext() -> Task<Void, any Error>? {
    guard loading == nil, loadedPages < pageCount else { return loading }
    loading = Task {
      defer { loading = nil }
      for post in try await load(loadedPages) where indices[post.id] == nil {
        indices[post.id] = posts.count
        posts.append(post)
      }
      loadedPages += 1
      onChange(posts.count)
    }
    return loading
  }
}
