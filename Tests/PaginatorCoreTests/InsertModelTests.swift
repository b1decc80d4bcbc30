import PaginatorTesting
import TestSupport
import Testing

/// Random edits, faults and relaunches, beside a plain array.
struct InsertModelTests {
  struct Run {
    private static let served = (0..<10).map { Message(id: $0) }

    let seed: Int
    private var random: SeededRandom
    private var rig = ChatRig()
    private var rows = served
    /// Every state that the page has had since the store began to fail. Empty while it is sound.
    private var statesSinceFault: [[Message]] = []
    private var lastID = 9

    init(seed: Int) {
      self.seed = seed
      random = SeededRandom(seed: seed)
      rig.fetch()
    }

    mutating func step() {
      switch random.int(below: 100) {
      case 0..<80:
        lastID += 1
        insert(Message(id: lastID))
      case 80..<84: insert(Message(id: random.int(below: lastID), text: "\(random.next())"))
      case 84..<86:
        let id = random.int(below: lastID)
        rig.paginator.transformCachedPages { $0.content.filter { $0.id != id } }
        rows.removeAll { $0.id == id }
        // A removal that the store fails to make is lost at a relaunch, as `flush` reports.
        if isFaulty { relaunch() }
      case 86..<91: if !isFaulty { #expect(rig.cached?.content == rows, "seed \(seed)") }
      case 91..<95: rig.paginator.trimMemory()
      case 95..<99: relaunch()
      default: if !isFaulty, random.chance(0.5) { beginFault() }
      }
      if isFaulty { statesSinceFault.append(rows) }
      if random.chance(0.7) { rig.clock.settle() }
    }

    mutating func finish() {
      relaunch()
      insert(Message(id: lastID + 1))
      rig.clock.settle()
      let storedCount = rig.store.base.pages.values.map(\.content.count).reduce(0, +)
      #expect(storedCount == rows.count, "seed \(seed)")
    }

    private var isFaulty: Bool { !statesSinceFault.isEmpty }

    private mutating func insert(_ message: Message) {
      let direction: PageDirection = random.chance(0.6) ? .forward : .backward
      rig.insert(message, toward: direction)
      if let index = rows.firstIndex(where: { $0.id == message.id }) {
        rows[index] = message
      } else {
        rows.insert(message, at: direction == .forward ? rows.count : 0)
      }
    }

    private mutating func beginFault() {
      rig.clock.settle()
      statesSinceFault = [rows]
      if random.chance(0.3), !rig.store.pieces.isEmpty {
        rig.store.base.pages[rig.store.pieces[random.int(below: rig.store.pieces.count)]] = nil
      } else {
        rig.store.changesLeft.value = random.int(below: 8)
      }
    }

    private mutating func relaunch() {
      rig.clock.settle()
      rig.store.changesLeft.value = .max
      rig = rig.relaunched
      let found = rig.cached?.content
      let allowed: [[Message]?] = isFaulty ? statesSinceFault + [rows, nil] : [rows]
      #expect(allowed.contains(found), "seed \(seed)")
      if found == nil { rig.fetch() }
      (rows, statesSinceFault) = (found ?? Self.served, [])
    }
  }

  @Test func cachesAgreeWithAnArray() async {
    await forEachSeed(in: 0..<20) { seed in
      var run = Run(seed: seed)
      for _ in 0..<400 { run.step() }
      run.finish()
    }
  }
}
