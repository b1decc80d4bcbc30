import PaginatorList

/// A feed whose likes show before the server has them, and whose authors can be muted.
@MainActor final class Feed {
  let list: PagedListOf<Post>
  private let api: any API

  /// Muting only hides rows, so unmuting needs no request.
  var mutedAuthors: Set<String> = [] {
    didSet { list.setFilter { [mutedAuthors] in !mutedAuthors.contains($0.author) } }
  }

  init(api: any API, config: PaginatorConfig = PaginatorConfig()) {
    let source = CursorDataSource { cursor, limit in
      let reply = try await api.feed(cursor: cursor, limit: limit)
      return CursorSlice(reply.posts, previous: reply.newer, next: reply.older)
    }
    self.api = api
    list = PagedList(CallbackPaginator(dataSource: source, config: config), pageSize: 20)
  }

  /// Shows the change at once. If the server refuses it, takes it back and throws.
  func setLiked(_ isLiked: Bool, post: Post.ID) async throws {
    let like = list.beginUpdate(post) { $0.isLiked = isLiked }
    do {
      try await api.setLiked(isLiked, post: post)
      like.commit()
    } catch {
      like.rollBack()
      throw error
    }
  }
}
