import PaginatorTesting
import TestSupport
import Testing

struct InsertFaultTests {
  let rig = ChatRig.grown()
  let head = PageID(key: "live", pageSize: 10)

  enum Damage: CaseIterable {
    case missingPiece, shortPiece, missingHead, garbledHead
  }

  func inflict(_ damage: Damage) throws {
    let (piece, store) = (try #require(rig.store.pieces.first), rig.store.base)
    switch damage {
    case .missingPiece: store.pages[piece] = nil
    case .shortPiece: store.pages[piece] = store.pages[piece]?.with { $0.content.removeLast() }
    case .missingHead: store.pages[head] = nil
    case .garbledHead: store.pages[head] = store.pages[head]?.with { $0.metadata["paginator.after"] = ":," }
    }
  }

  @Test(arguments: Damage.allCases) func damagedPageIsAMiss(damage: Damage) throws {
    try inflict(damage)
    #expect(rig.relaunched.cached == nil)
  }

  @Test(arguments: Damage.allCases) func nextInsertDeletesWhatIsLeft(damage: Damage) throws {
    try inflict(damage)
    rig.relaunched.receive([200])
    #expect(rig.store.base.keys == [])
  }

  @Test func newerReplyDeletesThePiecesOfAHeadThatCannotBeRead() {
    rig.store.base.fail(.read, with: Broken())
    rig.relaunched.fetch()
    #expect(rig.store.base.keys == ["live"])
  }

  @Test(arguments: 0..<4) func appKilledDuringAnInsertLeavesAWholePage(changesMade: Int) {
    rig.store.changesLeft.value = changesMade
    rig.receive([200])
    #expect(rig.relaunched.cachedIDs == Array(0..<(changesMade < 2 ? 200 : 201)))
  }

  @Test func pageThatMissedAnInsertTakesNoLaterOne() {
    rig.store.changesLeft.value = 0
    rig.receive([200])
    rig.store.changesLeft.value = .max
    rig.receive([201])
    #expect(rig.store.base.keys == [])
  }

  @Test func pieceThatLandsLateIsDeleted() {
    rig.store.base.hold(.write)
    rig.receive([200])
    rig.clock.advance(by: .seconds(10))
    rig.store.base.release(.write)
    rig.clock.settle()
    #expect(rig.store.base.keys == [])
  }

  @Test func pieceThatLandsAfterAPurgeIsDeleted() {
    rig.store.base.hold(.write)
    rig.receive([200])
    rig.paginator.group.purge { _ in }
    rig.clock.advance(by: .seconds(10))
    rig.store.base.release(.write)
    rig.clock.settle()
    #expect(rig.store.base.keys == [])
  }

  @Test func readWhosePiecesAreReplacedUnderItStartsAgain() {
    let resume = Box<(@Sendable () -> Void)?>(nil)
    rig.paginator.trimMemory()
    rig.store.beforeRead.value = { [head] id, read in
      if id != head, resume.value == nil { resume.value = read } else { read() }
    }
    let page = rig.fetch(policy: .cacheOnly)
    rig.receive(200..<400)
    resume.value?()
    rig.clock.settle()
    #expect(page.value?.content.map(\.id) == Array(0..<400))
  }
}
