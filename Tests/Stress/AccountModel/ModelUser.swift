import PaginatorAccount
import PaginatorTesting
import TestSupport

struct UsersRow: Codable, Identifiable, Sendable {
  let id: Int
  /// The sign-in that it was fetched for. No two, of any users, have one number.
  var signIn = 0
  var revision = 0
  var isLiked = false
}

/// One of a user's feeds on the server, and what its list must show by now. Its IDs rise with time.
final class UsersFeed {
  let name: [String]
  let newest: PagedListEdge?
  let server: FakePageServer<UsersRow>
  let calls = Box(0)
  private(set) var lastID: Int
  var revision = 0
  /// The revision that the app has invalidated the list for, and the last that a kill cannot undo.
  var owedRevision = (now: 0, saved: 0)
  var liked: (now: Set<Int>, saved: Set<Int>) = ([], [])
  var pushed: Set<Int> = []
  /// The first row in view when the screen was last drawn, if a reopening must come back to that.
  var place: Int?
  var isPlaceSaved = false

  init(_ name: [String], newest: PagedListEdge?, firstID: Int) {
    self.name = name
    self.newest = newest
    server = FakePageServer([])
    lastID = firstID
    publish(40)
  }

  var isChat: Bool { newest == .end }

  @discardableResult func publish(_ count: Int) -> [Int] {
    (0..<count).map { _ in
      lastID += 1
      server.insert(UsersRow(id: lastID, revision: revision), at: isChat ? .max : 0)
      return lastID
    }
  }

  func source(for signIn: Int, on clock: MortalClock, isOffline: Box<Bool>, latency: Duration)
    -> some PaginatorDataSource<UsersRow>
  {
    let base: any PaginatorDataSource<UsersRow> =
      newest == nil ? server.offsetSource() : server.cursorSource(directions: isChat ? .backward : .all)
    return SlowSource(base: base, clock: clock, latency: latency, isOffline: isOffline, calls: calls)
      .map { UsersRow(id: $0.id, signIn: signIn, revision: $0.revision, isLiked: $0.isLiked) }
  }

  /// All that the app has done has reached the disk.
  func noteSaved() {
    owedRevision.saved = owedRevision.now
    liked.saved = liked.now
    isPlaceSaved = true
  }

  func noteKill() {
    owedRevision.now = owedRevision.saved
    liked.now = liked.saved
    if !isPlaceSaved { place = nil }
  }
}

/// It reads the server at once, and answers later.
private struct SlowSource: PaginatorDataSource {
  let base: any PaginatorDataSource<UsersRow>
  let clock: MortalClock
  let latency: Duration
  let isOffline: Box<Bool>
  let calls: Box<Int>

  var firstKey: String { base.firstKey }
  var keyTraits: PageKeyTraits { base.keyTraits }

  func fetch(
    _ request: PageRequest<UsersRow>,
    completion: @escaping @Sendable (Result<PaginatorPage<UsersRow>, any Error>) -> Void
  ) -> PaginatorExecution {
    calls.value += 1
    return base.fetch(request) { reply in
      let result = isOffline.value ? .failure(offline) : reply
      _ = clock.schedule(after: latency) { completion(result) }
    }
  }
}

/// A user with four lists, who is signed in or not.
final class ModelUser {
  let id: String
  let feeds = [
    UsersFeed(["home"], newest: .start, firstID: 10_000),
    UsersFeed(["chat", "7"], newest: .end, firstID: 20_000),
    UsersFeed(["mail", "inbox"], newest: nil, firstID: 30_000),
    UsersFeed(["mail", "sent"], newest: nil, firstID: 40_000),
  ]
  /// Nil from the moment of a logout.
  var signIn: Int?
  var account: PagedAccount?
  /// By the indices of the feeds.
  var screens: [Int: AccountScreen] = [:]

  init(id: String) { self.id = id }
}
