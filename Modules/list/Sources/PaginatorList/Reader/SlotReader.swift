import PaginatorAsync

/// Which slots the reader may see.
///
/// They are the slots that have appeared near the last one. When the reader's row gets another slot, the app
/// may scroll there or stay where it is, and neither makes every slot appear. So both places count until a
/// slot does.
struct SlotReader {
  private static var usualReach: Int { 64 }
  private static var tallestLayout: Int { 512 }
  /// How long a screen may take to lay itself out after a jump.
  private static var layoutTime: Duration { .milliseconds(100) }

  /// The first slot in view, as far as the screen's height is known.
  private(set) var slot: Int?
  /// The row in that slot, once it has one.
  private(set) var row: RowHandle?
  /// How far below that lies the last slot to appear.
  private var lead = 0
  var pace = ReadingPace()
  /// The runs of slots that have appeared, the last one's first.
  private var seen: [Range<Int>] = []
  /// Where they are if the app has scrolled as it should.
  private var expected: [Range<Int>] = []
  /// When the reader's row last moved, and to which slots that has taken the screen.
  private var lastMove: (uptime: Duration, slots: [Range<Int>]) = (.zero, [])
  private var layout = (endsAt: Duration.zero, height: 0)
  private var newcomers: (rows: Set<RowHandle>, until: Duration) = ([], .zero)

  /// The last slot to appear.
  var front: Int? { slot.map { $0 + lead } }

  var hasAppeared: Bool { !seen.isEmpty }

  /// The slots around the reader's row.
  var range: Range<Int>? { ranges.first }

  /// The slots that must fill, the likeliest to be in view first.
  var ranges: [Range<Int>] { expected + seen }

  /// The slots in view, if the app has had time to scroll after the reader's row and none has appeared there.
  /// With no `uptime`, its time is up.
  func slotsLeftBehind(at uptime: Duration?) -> Range<Int>? {
    let isOverdue = uptime.map { $0 > lastMove.uptime + Self.layoutTime } ?? true
    return isOverdue && !expected.isEmpty ? seen.first : nil
  }

  /// Whether a slot appears only because the app has scrolled after the reader's row.
  func isFollowingRow(_ slot: Int, at uptime: Duration) -> Bool {
    uptime <= lastMove.uptime + Self.layoutTime && lastMove.slots.contains { $0.contains(slot) }
  }

  /// `capacity` is how many rows `maxPages` leaves room for, beside one page of `pageSize`.
  mutating func noteAppearance(
    of new: Int, among count: Int, rowInSlot: (Int) -> RowHandle?, at uptime: Duration, capacity: Int?,
    pageSize: Int
  ) {
    let isNewcomer = uptime <= newcomers.until && rowInSlot(new).map(newcomers.rows.contains) == true
    let keepsRow = isNewcomer && range?.contains(new) == true
    let likely = max(Self.usualReach, layout.height + layout.height / 2 + 1)
    // An app that has scrolled after the reader's row has left its old slots. But a slot beside those may
    // come because the reader scrolls on, the screen had room to spare, or the list's end has pushed it back.
    let mayHaveStayed = seen.contains { $0.moved(into: count).distance(to: new) <= 1 }
    let hasFollowed = !expected.isEmpty && isFollowingRow(new, at: uptime) && !mayHaveStayed
    let near = (hasFollowed ? expected : ranges).map { $0.moved(into: count) }.filter {
      $0.distance(to: new) < likely
    }
    if near.isEmpty {
      pace.forgetReader()
    } else if !keepsRow {
      pace.noteMove(by: new - (front ?? new), at: uptime, wasWaiting: front.flatMap(rowInSlot) == nil)
    }
    // The slot at which the list has opened says nothing of the screen around it.
    if near.isEmpty || near == expected && near.map(\.count) == [1] {
      layout.endsAt = uptime + Self.layoutTime
    }
    // Whole pages that a short jump has passed over are not in view.
    let own = near.filter { $0.distance(to: new) <= pageSize }.reduce(new..<new + 1) { $0.hull(with: $1) }
    if uptime <= layout.endsAt { layout.height = max(layout.height, min(own.count, Self.tallestLayout)) }
    // A screen that fills `maxPages` still has to fill. More slots at once are a fling.
    let room = capacity.map { max($0, layout.height <= $0 + pageSize ? layout.height : 1) }
    let reach = min(likely, room ?? .max)
    var runs = [own]
    for run in near {
      // Otherwise each move of the reader's row would double the runs.
      if let place = runs.firstIndex(where: run.overlaps) {
        runs[place] = runs[place].hull(with: run)
      } else {
        runs.append(run)
      }
    }
    seen = runs.map { $0.clamped(to: new - reach + 1..<new + reach) }.filter { !$0.isEmpty }
    expected = []
    guard !keepsRow else { return }
    // More slots than that at once may be a fling, and then only the last is sure to be in view.
    let height = layout.height <= max(pageSize, ScreenHeight.usual) ? max(layout.height, 1) : 1
    let top = max(min(near.isEmpty ? new : slot ?? new, new), new - height + 1)
    noteRow(rowInSlot(top), in: top)
    lead = new - top
  }

  /// The reader's row is now in `new`, and the app has not been told to scroll.
  mutating func noteRow(_ row: RowHandle?, in new: Int) {
    slot = new
    self.row = row
  }

  /// The reader's row is now in `new`, and the app is told to scroll there.
  mutating func follow(_ row: RowHandle?, from old: Int?, to new: Int, at uptime: Duration) {
    guard let slot else { return }
    let shift = new - (old ?? slot)
    if shift != 0 {
      expected = (expected.isEmpty ? seen : expected).map { $0.shifted(by: shift) }
      lastMove = (uptime, expected)
    }
    noteRow(row, in: new)
  }

  /// Rows have been put among the reader's. They will appear though the reader has not moved, and following
  /// them would make the screen creep as rows come and go.
  mutating func expect(_ rows: Set<RowHandle>, at uptime: Duration) {
    newcomers = (rows, uptime + Self.layoutTime)
  }

  /// The list has opened at a slot.
  mutating func open(at new: Int, row: RowHandle?, uptime: Duration) {
    lastMove = (uptime, [])
    lead = 0
    (slot, self.row, expected) = (new, row, [new..<new + 1])
    pace.forgetReader()
  }

  /// The rows are gone. Slots that stay in view will not appear again when others come.
  mutating func leaveRows() {
    row = nil
    expected = []
  }
}
