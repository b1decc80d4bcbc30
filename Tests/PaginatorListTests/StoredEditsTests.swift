import Foundation
import PaginatorFileStore
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Shared items across launches, and when their store forgets or fails.
struct StoredEditsTests {
  /// An app in which the first post was liked while the feed "closed" was not open.
  func liked(maxEdits: Int = 1000) throws -> (
    app: SharingRig, archive: InMemoryPageStore<SharingRig.Posts.Record>
  ) {
    let app = SharingRig(maxEdits: maxEdits)
    _ = app.open("closed")
    app.open("home").list.update(1) { $0.likes = 1 }
    app.clock.settle()
    return (app, try #require(app.archive))
  }

  @Test func editOutlastsARelaunchInAFeedThatWasClosed() throws {
    let closed = try liked().app.relaunched().open("closed")
    #expect(closed[1]?.likes == 1)
    #expect(closed.keys == [])
    #expect(!closed.snapshot.isStale)
  }

  @Test func pendingEditIsNotStored() throws {
    let app = try liked().app
    let pending = app.posts.beginUpdate(1) { $0.likes = 2 }
    defer { pending.rollBack() }
    #expect(app.relaunched().open("closed")[1]?.likes == 1)
  }

  @Test func listWaitsForTheStoreButNotForEver() throws {
    let (app, archive) = try liked()
    archive.hold(.read)
    let closed = app.relaunched().open("closed", isOffline: true)
    #expect(closed.ids == [])
    app.clock.advance(by: .seconds(2))
    #expect(closed.ids == [1, 2, 3, 4])
    #expect(closed.snapshot.isStale)
  }

  @Test(arguments: [false, true]) func pageFromBeforeAForgottenEditIsStale(relaunches: Bool) throws {
    let (app, archive) = try liked(maxEdits: 20)
    for id in 100..<200 { app.posts.remove(id) }
    app.clock.settle()
    #expect(archive.pages.values.map(\.content.count).reduce(0, +) == 20)
    #expect((relaunches ? app.relaunched() : app).open("closed", isOffline: true).snapshot.isStale)
  }

  @Test func laterPageFromBeforeAForgottenEditIsLoadedAgain() {
    let app = SharingRig(maxEdits: 1)
    let stable = app.backend.cursorSource(hasStableKeys: true)
    let rig = ListRig(stable, size: 4, clock: app.clock, sharing: app.posts)
    rig.run(.start, .loadNext, .refresh)
    app.backend.updateAll { $0.likes = 1 }
    for id in [5, 6] { app.posts.update(id) { $0.likes = 1 } }
    rig.run(.loadNext)
    #expect(rig[5]?.likes == 1)
  }

  @Test func replyFromBeforeAForgottenEditIsAskedForAgain() {
    let app = SharingRig(maxEdits: 1)
    let home = app.open("home")
    home.source.hold()
    home.run(.refresh)
    app.backend.remove([1, 2])
    for id in [1, 2] { app.posts.remove(id) }
    home.release()
    #expect(home.ids == [3, 4, 5, 6])
  }

  @Test func stalePageTakesAForgottenEditFromAListThatHasIt() {
    let app = SharingRig(maxEdits: 1)
    _ = app.open("closed")
    let home = app.open("home")
    for id in [1, 2] { home.list.update(id) { $0.likes = 1 } }
    #expect(app.open("closed", isOffline: true)[1]?.likes == 1)
    #expect(home[1]?.likes == 1)
  }

  enum Loss: CaseIterable { case index, shelf, everything }

  @Test(arguments: Loss.allCases) func storeThatHasLostAPageMakesOlderPagesStale(loss: Loss) throws {
    let (app, archive) = try liked()
    archive.pages = archive.pages.filter {
      loss != .everything && $0.value.content.isEmpty == (loss == .shelf)
    }
    let next = app.relaunched()
    #expect(next.open("closed", isOffline: true).snapshot.isStale)
    _ = next.open("home")
    let last = next.relaunched()
    #expect(last.open("closed", isOffline: true).snapshot.isStale)
    #expect(last.open("home").keys == [])
  }

  @Test func storeThatCannotBeReadLosesNothingAndIsReadAgain() throws {
    let (app, archive) = try liked()
    archive.fail(.read, with: Broken())
    let next = app.relaunched()
    let closed = next.open("closed", isOffline: true)
    next.posts.remove(2)
    #expect(closed.snapshot.isStale)
    app.clock.settle()
    archive.fail(.read, with: nil)
    _ = next.open("home", isOffline: true)
    #expect(closed[1]?.likes == 1)
    let last = next.relaunched().open("closed", isOffline: true)
    #expect(last.snapshot.items.prefix(2).map { [$0.id, $0.likes] } == [[1, 1], [3, 0]])
  }

  @Test(arguments: [false, true]) func failedSaveIsReportedAndEitherRepeatedOrKnownToBeMissing(recovers: Bool)
    throws
  {
    let (app, archive) = try liked()
    archive.fail(.write, with: Broken())
    app.posts.remove(2)
    #expect(app.flush()?.error?.code == .storeFailed)
    if recovers {
      archive.fail(.write, with: nil)
      try app.flush()?.get()
    }
    let closed = app.relaunched().open("closed", isOffline: true)
    #expect(closed.ids.contains(2) == !recovers)
    #expect(closed.snapshot.isStale == !recovers)
  }

  @Test func stalledSaveCannotUndoAPurge() throws {
    let (app, archive) = try liked()
    archive.hold(.write)
    app.posts.remove(2)
    app.clock.settle()
    app.account.purge { _ in }
    app.clock.advance(by: .seconds(30))
    archive.release(.write)
    app.clock.settle()
    #expect(archive.keys == [])
  }

  @Test func editYieldsToARequestMadeAfterTheClockWasSetBack() throws {
    let app = try liked().app
    let home = app.open("home")
    app.clock.now -= 3600
    home.run(.refresh)
    #expect(home[1]?.likes == 0)
  }

  @Test func recordsSurviveInTheFileStore() async throws {
    let folder = try ScratchFolder()
    func launch() throws -> SharingRig.Posts {
      let disk = try PageDirectory(at: folder.url, maxBytes: 1_000_000)
      return SharingRig.Posts(
        id: { $0.id }, store: disk.store(for: SharingRig.Posts.Record.self, scope: ["posts"]))
    }
    let first = try launch()
    for id in 0..<40 { first.replace(id, with: Post(id: id, likes: id)) }
    try await first.flush()
    #expect(await (try launch()).values(of: 39).first { _ in true } == Post(id: 39, likes: 39))
  }

  /// The text is what a release has stored, so it must never change.
  @Test func storedRecordDecodes() throws {
    let text = """
      [{"id":1,"successor":7,"isInDoubt":false,"edited":800000001,"asOf":800000001},
       {"id":7,"item":{"id":7,"likes":1,"title":""},"isInDoubt":false,"edited":800000001,"asOf":800000001}]
      """
    let app = SharingRig()
    _ = app.open("closed")
    let records = try JSONDecoder().decode([SharingRig.Posts.Record].self, from: Data(text.utf8))
    app.archive?.pages[PageID(key: "paginator.edits/a", pageSize: 16)] = PaginatorPage(
      content: records, key: "")
    app.archive?.pages[.rootRecord] = PaginatorPage(
      content: [], key: "", metadata: ["shelves": "paginator.edits/a", "forgottenUntil": "0"])
    #expect(app.relaunched().open("closed").snapshot.items.first == Post(id: 7, likes: 1))
  }

  @Test func receivedValueShowsAtOnceAndYieldsToALaterSavedEdit() {
    let first = SharingRig()
    let requestedAt = first.clock.now
    first.open("home").list.update(1) { $0.likes = 1 }
    first.clock.settle()
    let next = first.relaunched()
    let idle = ListRig(next.backend.offsetSource(), size: 4, clock: next.clock, sharing: next.posts)
    let seen = Box<[Int?]>([])
    next.posts.receive(Post(id: 1, likes: 7), requestedAt: requestedAt - 1)
    seen.append(next.posts[1]?.likes)
    idle.clock.settle()
    seen.append(next.posts[1]?.likes)
    #expect(seen.value == [7, 1])
  }
}
