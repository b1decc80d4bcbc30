import Foundation
import Observation
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

struct SharedItemsTests {
  let app = SharingRig()
  let home: ListRig
  let profile: ListRig

  init() { (home, profile) = (app.open("home"), app.open("profile")) }

  @Test func editShowsEverywhereWhenTheCallReturns() {
    #expect(home.list.update(1) { $0.likes += 1 } == .applied)
    #expect(app.posts.update(1) { $0.likes += 1 } == .applied)
    profile.list.remove(2)
    #expect([home[1], profile[1], app.posts[1]].map { $0?.likes } == [2, 2, 2])
    #expect(home.ids == [1, 3, 4])
    #expect(app.posts[2] == nil)
  }

  @Test func likeTouchesNoStoredPage() {
    let calls = app.store(of: "home").log.calls.count
    let writes = app.archive?.calls(of: .write).count ?? 0
    for _ in 0..<2 {
      home.list.update(1) { $0.likes += 1 }
      app.clock.settle()
    }
    #expect(app.store(of: "home").log.calls.count == calls)
    // Each writes the index and one shelf.
    #expect(app.archive?.calls(of: .write).count == writes + 4)
  }

  @Test func editReachesAReplyInFlight() {
    profile.source.hold()
    profile.run(.refresh)
    home.list.update(1) { $0.likes = 1 }
    home.list.remove(2)
    profile.release()
    #expect(Array(profile.snapshot.items) == [Post(id: 1, likes: 1), Post(id: 3), Post(id: 4)])
  }

  @Test(arguments: [false, true]) func editReachesAFeedThatIsOpenedLater(hasStore: Bool) {
    let app = SharingRig(hasStore: hasStore)
    _ = app.open("closed")
    let home = app.open("home")
    home.list.update(1) { $0.likes = 1 }
    home.list.remove(2)
    let later = app.open("closed")
    #expect(later.keys == [])
    #expect(Array(later.snapshot.items) == [Post(id: 1, likes: 1), Post(id: 3), Post(id: 4)])
    #expect(later.snapshot.totalCount == 39)
  }

  @Test func editYieldsEverywhereToALaterRequest() {
    _ = app.open("closed")
    home.list.update(1) { $0.likes = 1 }
    app.backend.updateAll { $0.likes = 7 }
    profile.run(.refresh)
    #expect(home.snapshot.items.map(\.likes) == [7, 7, 7, 7])
    #expect(app.relaunched().open("closed")[1]?.likes == 7)
  }

  @Test func listThatOpensFromItsCacheNeverShowsAnOlderValueThanAnother() {
    _ = app.open("closed")
    app.backend.updateAll { $0.title = "new" }
    home.run(.refresh)
    let later = app.open("closed")
    #expect(Set(later.history.value.flatMap { $0.items.map(\.title) }) == ["new"])
  }

  @Test func olderReplyDoesNotUndoANewerOne() {
    profile.source.hold()
    profile.run(.refresh)
    app.backend.updateAll { $0.title = "new" }
    home.run(.refresh)
    profile.release()
    #expect([home[1], profile[1]].map { $0?.title } == ["new", "new"])
  }

  @Test func pendingEditShowsInEveryListAndInOneOpenedLater() {
    let like = home.list.beginUpdate(1) { $0.likes += 1 }
    let removal = app.posts.beginRemove(2)
    let later = app.open("later")
    #expect([profile[1], later[1], app.posts[1]].map { $0?.likes } == [1, 1, 1])
    #expect(later.ids == [1, 3, 4])
    like.rollBack()
    removal.rollBack()
    #expect(Array(later.snapshot.items) == (1...4).map { Post(id: $0) })
  }

  @Test func insertsAndDraftsShowInTheListsOfTheirOwnFeedOnly() {
    let twin = PagedList(home.paginator, pageSize: 4, sharing: app.posts)
    twin.perform(.start)
    app.clock.settle()
    home.list.insert(Post(id: 100), at: .start)
    let pending = home.list.beginInsert(Post(id: -1), at: .start)
    defer { pending.rollBack() }
    #expect(twin.snapshot.items.prefix(2).map(\.id) == [-1, 100])
    #expect(profile.ids == [1, 2, 3, 4])
  }

  @Test func serversIDReplacesATemporaryOneInAFeedThatWasClosed() {
    app.open("closed").list.insert(Post(id: -1), at: .start)
    app.posts.replace(-1, with: Post(id: 100))
    app.posts.update(100) { $0.likes = 1 }
    #expect(app.relaunched().open("closed").snapshot.items.first == Post(id: 100, likes: 1))
  }

  @Test func removedRowThatIsInsertedAgainTakesItsNewPlace() {
    app.posts.remove(3)
    home.list.insert(Post(id: 3), at: .start)
    #expect(app.relaunched().open("home").ids == [3, 1, 2, 4])
  }

  @Test func commitDuringAnUpdateIsNotUndone() {
    let like = profile.list.beginUpdate(1) { $0.likes += 1 }
    home.list.update(1) { post in
      like.commit()
      post.title = "new"
    }
    #expect(profile[1] == Post(id: 1, likes: 1, title: "new"))
  }

  @Test func removalDuringAnUpdateIsNotUndone() {
    app.posts.update(1) { _ in profile.list.remove(1) }
    #expect(app.posts[1] == nil)
  }

  @Test func observersRunOnceEveryListHasTheEdit() {
    let seen = Box<[Int?]>([])
    let observation = home.list.observe { [profile] _ in seen.append(profile[1]?.likes) }
    defer { observation.cancel() }
    home.list.update(2) { _ in
      home.list.update(1) { $0.likes = 1 }
      #expect(seen.value == [0])
    }
    #expect(seen.value == [0, 1, 1])
  }

  @Test func filterMayReadAndEditTheSharedItems() {
    home.list.setFilter { [posts = app.posts] post in
      if post.id == 4 { posts.remove(4) }
      return posts[post.id + 1] != nil || post.id == 3
    }
    #expect(home.ids == [1, 2, 3])
    #expect(profile.ids == [1, 2, 3])
  }

  @Test func detailScreenFollowsItsItemAndKeepsIt() {
    let seen = Box<[Post?]>([])
    let observation = app.posts.observe(5) { seen.append($0) }
    home.run(.loadNext, .refresh)
    for id in 100..<700 { app.posts.receive(Post(id: id), requestedAt: app.clock.now) }
    app.posts.beginUpdate(5) { $0.likes = 1 }.rollBack()
    #expect(app.posts[5] == Post(id: 5))
    observation.cancel()
    for id in 700..<1500 { app.posts.receive(Post(id: id), requestedAt: app.clock.now) }
    #expect(app.posts[5] == nil)
    #expect(seen.value == [nil, Post(id: 5), Post(id: 5, likes: 1), Post(id: 5)])
  }

  @Test func valueThatTheAppFetchedCountsAsAReply() {
    let (early, like) = (app.clock.timestamp(), app.posts.beginUpdate(1) { $0.likes += 1 })
    app.posts.update(2) { $0.likes = 1 }
    app.posts.receive(Post(id: 1, likes: 1), requestedAt: app.clock.timestamp())
    for id in [2, 3] { app.posts.receive(Post(id: id, likes: 5), requestedAt: early) }
    like.commit()
    #expect(home.snapshot.items.map(\.likes) == [1, 1, 5, 0])
  }

  @Test func newerValueOutlastsTheListThatGotIt() {
    home.source.hold()
    home.run(.refresh)
    app.backend.updateAll { $0.likes = 5 }
    _ = app.open("closed")
    home.release()
    #expect(home[1]?.likes == 5)
  }

  @Test func sentDraftIsARowLikeAnyOther() {
    let other = app.open("other")
    home.list.beginInsert(Post(id: -1), at: .end, alwaysVisible: true).commit(as: Post(id: 41))
    home.list.beginUpdate(41) { $0.likes += 1 }.commit()
    home.list.update(41) { $0.likes += 1 }
    #expect(home.snapshot.items.last == Post(id: 41, likes: 2))
    app.backend.insert(Post(id: 41, likes: 5), at: 0)
    other.run(.refresh)
    #expect([home[41], other[41]].map { $0?.likes } == [5, 5])
  }

  @Test func withoutAStoreAnotherFeedsCacheDoesNotUndoAnEditAfterARelaunch() {
    let app = SharingRig(hasStore: false)
    let home = app.open("home")
    _ = app.open("closed")
    home.list.update(1) { $0.likes = 1 }
    let next = app.relaunched()
    #expect([next.open("home"), next.open("closed")][0][1]?.likes == 1)
  }

  @Test func valuesBeginWithTheCurrentOne() async {
    var values = app.posts.values(of: 1).makeAsyncIterator()
    #expect(await values.next() == Post(id: 1))
    app.posts.remove(1)
    #expect(await values.next() == .some(nil))
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, visionOS 1, *)
  @Test @MainActor func observableItemTellsOfAnEdit() async {
    let item = ObservableSharedItem(1, in: app.posts)
    // The news of its first value is then behind it.
    await withCheckedContinuation { continuation in DispatchQueue.main.async { continuation.resume() } }
    await withCheckedContinuation { continuation in
      withObservationTracking {
        _ = item.value
      } onChange: {
        continuation.resume()
      }
      home.list.update(1) { $0.likes = 1 }
    }
    #expect(item.value?.likes == 1)
  }

  @Test func removalReachesAListWithPlaceholders() {
    _ = app.open("table") { $0.showsPlaceholders = true }
    app.backend.remove([2])
    app.posts.remove(2)
    let table = app.open("table") { $0.showsPlaceholders = true }
    table.show(0..<4)
    #expect(table.snapshot.slots.prefix(4).map { $0?.id } == [1, 3, 4, 5])
    #expect(table.snapshot.slots.count == 39)
  }

  @Test func purgeEndsItAll() {
    home.list.update(1) { $0.likes = 1 }
    let like = app.posts.beginUpdate(2) { $0.likes = 1 }
    let seen = Box<Post?>(nil)
    let observation = app.posts.observe(1) { seen.value = $0 }
    defer { observation.cancel() }
    app.clock.settle()
    app.account.purge { _ in }
    like.commit()
    app.posts.replace(3, with: Post(id: 3))
    app.clock.settle()
    #expect([app.posts[1], app.posts[2], app.posts[3], seen.value] == [nil, nil, nil, nil])
    #expect(app.archive?.keys == [])
  }

  @Test func feedOfAnotherAccountSharesNothing() {
    let other = ListRig(server(1...2).cursorSource(), size: 4, clock: app.clock) {
      $1.group = PaginatorGroup()
    }
    app.posts.update(1) { $0.title = "private" }
    let like = home.list.beginUpdate(2) { $0.likes = 1 }
    home.list.switchTo(other.paginator, keepingRows: true) {}
    app.clock.settle()
    like.commit()
    home.list.remove(1)
    #expect(Array(home.snapshot.items) == [Post(id: 2)])
    #expect(profile.snapshot.items.prefix(2).map(\.id) == [1, 2])
  }

  @Test func withoutAGroupThePurgeOfAFeedEmptiesTheItems() {
    let posts = SharingRig.Posts(id: { $0.id })
    let rig = ListRig(server(1...2).cursorSource(), size: 2, clock: app.clock, sharing: posts) {
      $1.group = app.account
    }
    rig.run(.start)
    posts.update(1) { $0.title = "private" }
    rig.list.switchTo(rig.feed([9]).paginator) {}
    app.account.purge { _ in }
    #expect(posts[1] == nil)
  }

  @Test func withoutAStoreEditsAreKeptBesideTheFeeds() {
    let app = SharingRig(hasStore: false)
    let lists = [app.open("home"), app.open("profile")]
    lists[0].list.update(1) { $0.likes = 1 }
    #expect(lists[1].relaunched(isOffline: true).loadedFirstPage.first?.likes == 1)
  }
}

extension ListRig {
  var loadedFirstPage: [Post] {
    run(.start)
    return Array(snapshot.items)
  }
}
