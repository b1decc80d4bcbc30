import PaginatorList
import PaginatorTesting
import TestSupport

/// The view of the model's app: it draws snapshots on a simulated screen, and scrolls as the manual says.
final class ModelScreen {
  let screen: SimulatedScreen<Int>
  private let setup: Scenario.Setup
  private var anchorVersion = 0
  private var hasRows = false
  private let exits = Box(0)
  /// It grew before any row had left, which a list cannot tell from scrolling with no exits.
  var hasGrownUnseen = false

  init(_ list: PagedListOf<ModelRow>, setup: Scenario.Setup, height: Int, onReport: @escaping (Int?) -> Void)
  {
    self.setup = setup
    screen = SimulatedScreen(height: height) { id in
      onReport(id)
      list.itemAppeared(id)
    } onDisappear: { [exits] id in
      guard setup.reportsExits else { return }
      exits.value += 1
      onReport(nil)
      list.itemDisappeared(id)
    }
  }

  var rows: [Int] { screen.visibleRows }

  var hasReportedExit: Bool { exits.value > 0 }

  func draw(_ snapshot: PagedListSnapshot<ModelRow, Int>, ids: [Int]) {
    let isFirst = !hasRows && !ids.isEmpty
    let isTold = snapshot.anchorVersion != anchorVersion
    hasRows = !ids.isEmpty
    anchorVersion = snapshot.anchorVersion
    guard isFirst || isTold else { return screen.draw(ids) }

    let opening: SimulatedScreen<Int>.Place = setup.newestEdge == .end ? .bottom : .top
    guard let anchor = snapshot.anchor, isTold else { return screen.draw(ids, scrollingTo: opening) }
    switch setup.scrolling {
    case .likeTable: screen.draw(ids, scrollingTo: .row(anchor, line: rows.firstIndex(of: anchor) ?? 0))
    case .likeSwiftUI:
      screen.draw(ids)
      screen.scroll(to: .row(anchor))
    }
  }
}
