import PaginatorList
import TestSupport
import Testing

@Suite struct PreviewTests {
  typealias Snapshot = PagedListSnapshot<Post, Int>

  @Test func fixedStatesAreThoseOfARealList() {
    let (empty, failed, loading, loaded) = (
      ListRig(server([]).cursorSource(), size: 5), ListRig(server([]).cursorSource(), size: 5),
      ListRig(server([]).cursorSource(), size: 5), ListRig(server([1, 2]).cursorSource(), size: 5)
    )
    failed.source.fail(with: offline)
    loading.source.hold()
    for rig in [empty, failed, loading, loaded] { rig.run(.start) }
    let states = { (snapshot: Snapshot) in
      [
        snapshot.refresh.isLoading, snapshot.refresh.error?.isTransient, snapshot.hasLoaded,
        snapshot.isEmptyResult,
        snapshot.previous.isAtEnd, snapshot.next.isAtEnd, snapshot.next.hasMore,
      ]
    }
    #expect(states(.empty) == states(empty.snapshot))
    #expect(states(.failed(offline)) == states(failed.snapshot))
    #expect(states(.loading) == states(loading.snapshot))
    #expect(states(.loaded([Post(id: 1), Post(id: 2)])) == states(loaded.snapshot))
  }

  @available(iOS 17, macOS 14, tvOS 17, watchOS 10, *)
  @MainActor @Test(arguments: [Snapshot.loading, .empty, .failed(Broken()), Snapshot([Post(id: 1)])])
  func fixedListStaysAsItIs(snapshot: Snapshot) async {
    let model = ObservablePagedList(fixed: snapshot)
    let seen = Box<[Snapshot]>([])
    let observation = model.list.observe { seen.append($0) }
    defer { observation.cancel() }
    await model.list.start()
    await model.list.refresh()
    model.list.insert(Post(id: 9), at: .start)
    #expect(model.snapshot == snapshot)
    #expect(seen.value == [snapshot])
  }
}
