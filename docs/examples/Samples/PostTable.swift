import PaginatorList

/// Which posts a table lists, and in what order.
nonisolated struct PostQuery: Hashable, Sendable {
  enum Sort { case oldest, newest }

  var sort = Sort.oldest
  var filter = ""
}

/// A table with page buttons, a page size, a sort and a filter.
@MainActor final class PostTable {
  /// Loads a page, counted from 1, with a `totalCount` or `totalPages`.
  typealias Load = @Sendable (PostQuery, _ page: Int, _ size: Int) async throws -> PageSlice<Post>

  /// The state of the controls.
  nonisolated struct Choice: Equatable {
    var query = PostQuery()
    var page = 1
    var size = 20
  }

  /// What was last asked for. The rows stay as they were until it has loaded.
  private(set) var choice = Choice()
  private(set) var rows: [Post] = []
  private(set) var totalPages = 0
  private(set) var error: (any Error)?
  var isLoading: Bool { loading != nil }

  /// The numbers on the buttons: the first page, the last, and those near this one.
  var buttons: [Int] {
    guard totalPages > 0 else { return [] }
    let page = min(choice.page, totalPages)
    let near = max(page - 2, 1)...page + min(2, totalPages - page)
    return Set(near).union([1, totalPages]).sorted()
  }

  private let makePaginator: (PostQuery) -> CallbackPaginator<Post>
  private var paginator: CallbackPaginator<Post>
  private var loading: Task<Void, Never>?

  init(config: PaginatorConfig = PaginatorConfig(), load: @escaping Load) {
    makePaginator = { query in
      let source = PageNumberDataSource { page, size in try await load(query, page, size) }
      return CallbackPaginator(dataSource: source, config: config)
    }
    paginator = makePaginator(PostQuery())
  }

  /// Changes any of the controls, and loads that page. With no change, it opens the table or tries again.
  func show(_ change: (inout Choice) -> Void = { _ in }) async {
    let oldQuery = choice.query
    change(&choice)
    choice.page = max(choice.page, 1)
    // Each query is a feed of its own. Pages of different sizes can share one.
    if choice.query != oldQuery { paginator = makePaginator(choice.query) }
    loading?.cancel()
    let task = Task { await load() }
    (loading, error) = (task, nil)
    await task.value
  }

  private func load() async {
    do {
      let (number, page) = try await Self.nearestPage(to: choice, from: paginator)
      // A reply may already have been on its way to the main actor when a newer choice cancelled it.
      guard !Task.isCancelled else { return }
      (choice.page, rows, totalPages) = (number, page.content, page.totalPages ?? number)
    } catch {
      guard !Task.isCancelled else { return }
      self.error = error
    }
    loading = nil
  }

  /// The chosen page, or the last if that is past the end.
  private static func nearestPage(to choice: Choice, from paginator: CallbackPaginator<Post>) async throws
    -> (number: Int, page: PaginatorPage<Post>)
  {
    var number = choice.page
    while true {
      let page = try await paginator.fetch(key: "\(number)", pageSize: choice.size)
      let last = max(page.totalPages ?? number, 1)
      if number <= last { return (number, page) }
      // Rows may have been deleted, and then the cached pages still count them.
      paginator.invalidate()
      number = last
    }
  }
}
