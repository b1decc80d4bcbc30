import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

struct CommandTests {
  let posts = server(1...9)
  let rig: ListRig

  init() { rig = ListRig(posts.cursorSource(), size: 2) }

  @Test func startIsIdempotent() {
    rig.source.hold()
    let callers = [rig.run(.start), rig.run(.start)]
    rig.release()
    rig.run(.start)
    #expect(rig.keys == [""] && callers.allSatisfy { $0.value })
  }

  @Test func refreshSupersedesAHeldPage() {
    rig.run(.start)
    rig.source.hold(posts.cursorKey(at: 2))
    let loading = rig.run(.loadNext)
    posts.prepend([100])
    rig.run(.refresh)
    rig.release()
    #expect(rig.ids == [100, 1] && loading.value && rig.snapshot.next.error == nil)
    rig.run(.loadNext)
    #expect(rig.ids == [100, 1, 2, 3])
  }

  @Test func edgeLoadDuringARefreshWaitsAndUsesTheNewKey() {
    rig.run(.start)
    posts.prepend([100])
    rig.source.hold()
    let loading = rig.run(.refresh, .loadNext)
    #expect(rig.source.heldKeys == [""] && !loading.value)
    rig.release()
    #expect(rig.ids == [100, 1, 2, 3] && loading.value)
  }

  @Test func repeatedLoadsJoin() {
    rig.run(.start)
    rig.source.hold()
    let callers = (0..<5).map { _ in rig.run(.loadNext) }
    rig.release()
    #expect(rig.keys.count == 2 && callers.allSatisfy { $0.value })
    rig.run(.loadNext)
    #expect(rig.keys.count == 3 && rig.ids == Array(1...6))
  }

  @Test(arguments: [nil, Broken()]) func onlyTheLatestSearchCounts(failure: Broken?) {
    let lamp = rig.feed([50])
    rig.source.hold()
    lamp.source.hold()
    rig.run(.start)
    rig.list.switchTo(lamp.paginator) {}
    rig.release(failingWith: failure)
    #expect(rig.ids == [] && rig.snapshot.refresh.isLoading && rig.snapshot.refresh.error == nil)
    lamp.release()
    #expect(rig.ids == [50] && !rig.snapshot.refresh.isLoading)
    #expect(rig.source.cancelledKeys == [""])
  }

  @Test func switchCanDebounceAndKeepTheOldRows() {
    let (la, lamp) = (rig.feed([40]), rig.feed([50]))
    rig.run(.start)
    for feed in [la, lamp] {
      rig.list.switchTo(feed.paginator, debounce: .milliseconds(300), keepingRows: true) {}
      rig.clock.advance(by: .milliseconds(200))
    }
    #expect(rig.ids == [1, 2] && rig.snapshot.isStale)
    rig.clock.advance(by: .milliseconds(100))
    #expect(rig.ids == [50] && !rig.snapshot.isStale && la.keys == [])
  }

  @Test func rowsKeptOverASwitchGoWithTheirAccount() {
    rig.run(.start)
    for feed in [rig.feed([40]), rig.feed([50])] {
      rig.list.switchTo(feed.paginator, debounce: .seconds(1), keepingRows: true) {}
    }
    rig.paginator.group.purge { _ in }
    #expect(rig.ids == [])
    rig.clock.advance(by: .seconds(1))
    #expect(rig.ids == [50])
  }

  @Test func cancellingOneCallerLeavesTheOthers() {
    rig.run(.start)
    rig.source.hold()
    let first = rig.list.perform(.loadNext)
    rig.run(.loadNext)
    first.cancel()
    rig.release()
    #expect(rig.ids == [1, 2, 3, 4])
  }

  @Test func cancellationThatNobodyAskedForIsAnErrorThatRetryRepeats() {
    rig.source.fail(with: URLError(.cancelled), times: 1)
    rig.run(.start)
    #expect(rig.snapshot.refresh.error?.code == .cancelled)
    rig.run(.retry)
    rig.source.fail(with: URLError(.cancelled), times: 1)
    rig.run(.loadNext)
    #expect(rig.snapshot.next.error?.code == .cancelled)
    rig.run(.retry)
    #expect(rig.ids == [1, 2, 3, 4])
  }

  @Test func settledWaitsForEverything() {
    rig.source.hold()
    let settled = rig.run(.start, .loadNext, .settled)
    #expect(!settled.value)
    rig.release()
    #expect(settled.value && rig.ids == [1, 2, 3, 4])
  }

  @Test func retryRepeatsAFailedStartAtItsKey() {
    rig.source.fail(with: offline, times: 1)
    rig.run(.start(at: position(posts.cursorKey(at: 4))), .retry)
    #expect(rig.ids == [5, 6])
  }

  @Test func appsClosuresMayCallBackIn() {
    rig.run(.start)
    rig.list.setFilter { [weak list = rig.list] post in
      if post.id == 1, list?.snapshot.items.count == 2 { list?.perform(.loadNext) }
      return true
    }
    rig.clock.settle()
    #expect(rig.ids == [1, 2, 3, 4])
  }
}
