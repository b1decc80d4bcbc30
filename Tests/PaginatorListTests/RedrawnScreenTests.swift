import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// SwiftUI draws new rows at its old offset before it scrolls, and any app may skip snapshots.
struct RedrawnScreenTests {
  private func rig(_ source: some PaginatorDataSource<Post>, size: Int, maxPages: Int? = nil) -> ListRig {
    ListRig(source, size: size) { list, _ in
      list.prefetch = .adaptive()
      list.maxPages = maxPages
    }
  }

  @Test func rowsDrawnOnTheWayToTheAnchorAreNotTheReaders() {
    let rig = rig(server(0..<200).offsetSource(), size: 40)
    rig.run(.start(at: position("0", anchor: 5)))
    let screen = SimulatedScreen<Int>(height: 8, onAppear: rig.list.itemAppeared)
    screen.draw(rig.ids)
    screen.scroll(to: .row(5))
    #expect(rig.list.position?.anchor == 5)

    for _ in 0..<10 {
      rig.clock.advance(by: .milliseconds(100))
      screen.scroll(by: 1)
      #expect(rig.list.position?.anchor == screen.visibleRows.first)
    }
  }

  @Test func screenThatHasShrunkUnseenPullsItsReaderBackOnlyOnce() {
    let rig = rig(server(0..<400).offsetSource(), size: 20, maxPages: 3)
    rig.run(.start)
    let screen = RigScreen(rig, height: 12, scrolling: .afterDrawing, reportsExits: false)
    screen.scroll(by: 1)
    screen.screen.height = 8
    screen.scroll(by: 200)
    #expect(screen.rows.first == 201 - 4)
  }

  @Test func appThatSkipsAShortListIsToldWhereItsReaderWent() {
    let rig = ListRig(server(0..<200).cursorSource(), size: 10)
    rig.load(pages: 3)
    let screen = RigScreen(rig, height: 4)
    screen.scroll(by: 10)
    rig.list.setFilter { $0.id < 10 }
    rig.list.setFilter { _ in true }
    screen.settle()
    #expect(screen.rows.first == rig.list.position?.anchor && screen.rows.contains(9))
  }
}
