import PaginatorList
import TestSupport
import Testing

@testable import Samples

@MainActor struct FeedTests {
  @MainActor final class Server: API {
    var requestCount = 0
    /// Runs while a like is on its way.
    var onLike: @MainActor () async throws -> Void = {}

    @MainActor func feed(cursor: String?, limit: Int) async -> (posts: [Post], newer: String?, older: String?)
    {
      requestCount += 1
      return ([Post(id: 1, author: "ann"), Post(id: 2, author: "bob")], nil, nil)
    }
    @MainActor func setLiked(_ isLiked: Bool, post: Post.ID) async throws { try await onLike() }
    func posts(offset: Int, limit: Int) async throws -> (posts: [Post], total: Int) { throw Broken() }
    func search(_ text: String, page: Int, size: Int) async throws -> [Post] { throw Broken() }
    func token() async throws -> String { throw Broken() }
  }

  let server = Server()
  let feed: Feed
  var likes: [Bool] { feed.list.snapshot.items.map(\.isLiked) }

  init() async {
    feed = Feed(api: server, config: .manualTime)
    await feed.list.start()
  }

  @Test func likeShowsAtOnceAndOutlastsARefresh() async throws {
    server.onLike = {
      #expect(likes == [true, false])
      await feed.list.refresh()
    }
    try await feed.setLiked(true, post: 1)
    #expect(likes == [true, false])
    // Committed, it no longer overrides the server, which here never keeps a like.
    await feed.list.refresh()
    #expect(likes == [false, false])
  }

  @Test func refusedLikeIsTakenBack() async {
    server.onLike = { throw Broken() }
    await #expect(throws: Broken.self) { try await feed.setLiked(true, post: 1) }
    #expect(likes == [false, false])
  }

  @Test func mutingAndUnmutingNeedNoRequest() {
    feed.mutedAuthors.insert("ann")
    #expect(feed.list.snapshot.items.map(\.id) == [2])
    feed.mutedAuthors.remove("ann")
    #expect(feed.list.snapshot.items.map(\.id) == [1, 2] && server.requestCount == 1)
  }
}
