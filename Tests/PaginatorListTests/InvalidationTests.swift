import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

struct InvalidationTests {
  /// A list whose replies take 400 ms.
  private func slowRig() -> ListRig {
    let clock = ManualPaginatorClock(mode: .stepped)
    let source = SimulatedDataSource(server(1...99).offsetSource(), clock: clock, seed: 1)
    source.network.latency = .milliseconds(400)
    return ListRig(source, size: 10, clock: clock)
  }

  /// Invalidates sooner than any reply can come, and stops as soon as the command has returned.
  private func keepInvalidating(_ rig: ListRig, until isDone: Box<Bool>) {
    for _ in 0..<30 where !isDone.value {
      rig.paginator.invalidate()
      rig.clock.advance(by: .milliseconds(300))
    }
  }

  @Test func startShowsRowsUnderConstantInvalidation() {
    let rig = slowRig()
    let isDone = rig.run(.start)
    keepInvalidating(rig, until: isDone)
    #expect(isDone.value)
    #expect(rig.ids == Array(1...10))
  }

  @Test func loadNextReturnsUnderConstantInvalidation() {
    let rig = slowRig()
    rig.run(.start)
    rig.clock.advance(by: .seconds(1))
    rig.paginator.invalidate()
    let isDone = rig.run(.loadNext)
    keepInvalidating(rig, until: isDone)
    #expect(isDone.value)
    #expect(Array(rig.ids.prefix(20)) == Array(1...20))
  }

  @Test func readerOnOneOfTwoDraftsStaysAtTheTop() {
    let rig = ListRig(server(1...200).cursorSource(), size: 10)
    rig.load(pages: 10)
    let drafts = [-1, -2].map { rig.list.beginInsert(Post(id: $0), at: .start) }
    rig.appear(1, -1)
    rig.paginator.invalidate()
    rig.clock.settle()
    #expect(Array(rig.ids.prefix(4)) == [-2, -1, 1, 2])
    withExtendedLifetime(drafts) {}
  }
}
