import PaginatorFileStore
import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

struct LiveInsertTests {
  @Test(arguments: [PagedListPlace<Int>.start, .end])
  func manyInsertsComeBackFromDiskOffline(place: PagedListPlace<Int>) throws {
    let (folder, clock) = (try ScratchFolder(), ManualPaginatorClock(mode: .stepped))
    var config = PageDirectoryConfig()
    config.clock = clock
    let disk = try PageDirectory(at: folder.url, maxBytes: 1_000_000, config: config)
    let store = disk.store(for: Post.self, scope: ["chat"], schemaVersion: 1)
    let rig = ListRig(server(1...4).cursorSource(), size: 2, store: store, clock: clock)
    rig.load(pages: 2)
    for id in 5...100 {
      rig.list.insert(Post(id: id), at: place)
      clock.settle()
    }
    let next = rig.relaunched(isOffline: true)
    next.load(pages: 2)
    #expect(next.ids == (place == .end ? Array(1...100) : (5...100).reversed() + (1...4)))
    withExtendedLifetime(folder) {}
  }
}
