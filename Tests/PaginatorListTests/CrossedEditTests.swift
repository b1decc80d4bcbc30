import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// Edits of a list that shares nothing, where refreshes, switches and other lists cross them.
struct CrossedEditTests {
  let posts = server(1...8)
  let rig: ListRig

  init() {
    rig = ListRig(posts.offsetSource(), size: 2)
    rig.run(.start)
  }

  @Test(arguments: [false, true]) func commitDoesNotUndoARefreshForGood(isOffline: Bool) {
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    posts.updateAll { $0.title = "new" }
    rig.run(.refresh)
    posts.updateAll { $0.likes = 1 }
    if isOffline { rig.source.fail(with: offline) }
    like.commit()
    rig.clock.settle()
    #expect(rig[1] == Post(id: 1, likes: 1, title: isOffline ? "" : "new"))
    #expect(rig.relaunched().loadedFirstPage.first == Post(id: 1, likes: 1, title: "new"))
  }

  @Test(arguments: [0, 1]) func commitAfterARefreshThatBroughtNothingElseAsksForNothing(likes: Int) {
    let like = rig.list.beginUpdate(1) { $0.likes += 1 }
    posts.updateAll { $0.likes = likes }
    rig.run(.refresh)
    like.commit()
    rig.clock.settle()
    #expect(rig.keys.count == 2)
  }

  @Test func pendingEditStaysWithItsFeed() {
    let other = rig.feed([1, 2])
    let like = rig.list.beginUpdate(1) { $0.likes = 1 }
    let pending = rig.list.beginRemove(2)
    defer { pending.rollBack() }
    rig.list.switchTo(other.paginator, keepingRows: true) {}
    #expect(Array(rig.snapshot.items) == [Post(id: 1, likes: 1)])
    rig.clock.settle()
    like.commit()
    #expect(Array(rig.snapshot.items) == [Post(id: 1), Post(id: 2)])
    #expect(other.loadedFirstPage == [Post(id: 1), Post(id: 2)])
    rig.list.switchTo(rig.paginator) {}
    rig.clock.settle()
    #expect(Array(rig.snapshot.items) == [Post(id: 1, likes: 1)])
  }

  @Test func editOfAKeptRowDoesNotReachAnotherAccount() {
    let other = ListRig(server([1]).cursorSource(), size: 2, clock: rig.clock) { $1.group = PaginatorGroup() }
    other.run(.start)
    rig.list.switchTo(other.paginator, debounce: .seconds(1), keepingRows: true) {}
    rig.list.update(1) { $0.title = "private" }
    rig.clock.advance(by: .seconds(1))
    #expect(rig[1] == Post(id: 1))
  }

  @Test func draftNeverShowsInAFeedThatTakesItsFeedsAddress() {
    var drafts: [PagedPendingEdit<Post>] = []
    for chat in 1...30 {
      rig.list.switchTo(rig.feed([chat]).paginator) {}
      rig.clock.settle()
      #expect(rig.ids == [chat])
      drafts.append(rig.list.beginInsert(Post(id: -chat)))
    }
  }

  @Test func rollingBackOneOfTwoEditsOfAnUnloadedRowLeavesItVisible() {
    let removal = rig.list.beginRemove(3)
    let pending = rig.list.beginUpdate(3) { $0.likes = 1 }
    defer { pending.rollBack() }
    removal.rollBack()
    rig.run(.loadNext)
    #expect(rig[3] == Post(id: 3, likes: 1))
  }

  @Test(arguments: [false, true]) func removingARowThatIsOnlyCachedLowersTheTotalOnce(isPending: Bool) {
    let rig = ListRig(posts.offsetSource(), size: 2) { list, _ in list.maxPages = 2 }
    rig.load(pages: 3)
    for _ in 0..<2 { if isPending { rig.list.beginRemove(1).commit() } else { rig.list.remove(1) } }
    rig.list.remove(99)
    #expect(rig.snapshot.totalCount == 7)
  }

  @Test func removingARowThatIsOnlyCachedTakesASlotAway() {
    let rig = ListRig(posts.offsetSource(), size: 2) { list, _ in list.showsPlaceholders = true }
    rig.paginator.fetch(key: "6", pageSize: 2) { _ in }
    rig.run(.start)
    posts.remove([8])
    #expect(rig.list.remove(8) == .cachedOnly)
    rig.clock.settle()
    #expect(rig.snapshot.slots.count == 7)
  }

  @Test func observerMayUpdateTheRowFromAnotherThread() {
    let (list, hasFinished) = (rig.list, Box(false))
    let observation = list.observe { snapshot in
      guard snapshot.items.first?.likes == 1 else { return }
      hasFinished.value = onAnotherThread { list.update(1) { $0.likes += 1 } }
    }
    list.update(1) { $0.likes += 1 }
    observation.cancel()
    #expect(hasFinished.value)
  }

  @Test func updatesOfTwoTablesThatWaitForEachOtherGoAhead() {
    let other = rig.feed([1, 2])
    other.run(.start)
    let (lists, inside, done) = ([rig.list, other.list], DispatchGroup(), DispatchGroup())
    for _ in 0..<2 {
      inside.enter()
      done.enter()
    }
    for index in 0..<2 {
      Thread.detachNewThread {
        lists[index].update(1) { post in
          inside.leave()
          inside.wait()
          lists[1 - index].update(2) { $0.likes += 1 }
          post.likes += 1
        }
        done.leave()
      }
    }
    #expect(onAnotherThread { done.wait() })
    #expect(lists.flatMap(\.snapshot.items).map(\.likes) == [1, 1, 1, 1])
  }

  @Test(arguments: [false, true]) func pausedPrefetchKeepsNoOldVersions(moves: Bool) {
    var config = PaginatorConfig()
    config.clock = rig.clock
    let paginator = CallbackPaginator(
      dataSource: CollectionDataSource((0..<100).map { Box($0) }), config: config)
    let list = PagedList(paginator, id: \.value, pageSize: 20)
    paginator.isPrefetchingPaused = true
    list.perform(.start)
    rig.clock.settle()
    list.itemAppeared(14)
    weak var first: Box<Int>?
    for number in 0..<50 {
      let box = Box(1)
      if number == 0 { first = box }
      list.replace(1, with: box)
      if moves { list.move(1, to: .start) }
      rig.clock.settle()
    }
    #expect(list.snapshot.next.isLoading)
    #expect(first == nil)
  }

  /// Whether `work` ended. It takes long only if it is deadlocked.
  private func onAnotherThread(_ work: @escaping @Sendable () -> Void) -> Bool {
    let done = DispatchSemaphore(value: 0)
    Thread.detachNewThread {
      work()
      done.signal()
    }
    return done.wait(timeout: .now() + 60) == .success
  }
}
