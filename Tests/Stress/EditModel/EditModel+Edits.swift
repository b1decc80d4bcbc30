import Foundation
import PaginatorList
import PaginatorTesting
import TestSupport

/// The app's edits, and what the server and the expectations make of each.
extension EditModel {
  /// The server has each committed edit by the time the app makes it.
  func edit(through index: Int) {
    let (list, feed, id) = (lists[index], Self.feedOfList[index], anyID())
    let isInFeed = server.feeds[feed].contains { $0.id == id }
    // A draft is in no feed until it is sent, and has no other ID that an app could know.
    guard server.rows[id] != nil, !pending.contains(where: { $0.secretID == id }) else { return }
    switch random.int(below: 10) {
    case 0..<4:
      let stamp = newNumber()
      server.rows[id]?.stamp = stamp
      let result =
        (random.chance(0.3) ? items : nil)?.update(id) { $0.stamp = stamp }
        ?? list.update(id) { $0.stamp = stamp }
      note("list \(index) stamps \(id) with \(stamp): \(result)") { expect(feed) { $0.stamps[id] = stamp } }
      if result == .notFound { isExact = false }
    case 4:
      server.delete(id)
      note("list \(index) removes \(id)") { list.remove(id) }
      noteRemoval(of: id, feed: feed)
    case 5 where isInFeed:
      server.take(id, outOf: feed)
      note("list \(index) dismisses \(id)") { list.dismiss(id) }
      expect(feed) { $0.dismissed[feed].insert(id) }
    case 6 where isInFeed:
      server.putOnTop(id, of: feed)
      let result = list.move(id, to: .start)
      trace.append("list \(index) raises \(id): \(result)")
      if result == .notFound { isExact = false }
      expect(feed) {
        $0.raised[feed].insert(id)
        $0.drafts[feed].removeAll { $0 == id }
      }
    case 7..<9:
      let row = EditedRow(id: newNumber(), account: account)
      server.rows[row.id] = row
      server.putOnTop(row.id, of: feed)
      note("list \(index) inserts \(row.id)") { list.insert(row, at: .start) }
      expect(feed) { $0.raised[feed].insert(row.id) }
    default: break
    }
  }

  func begin(through index: Int) {
    let (list, feed, id, number) = (lists[index], Self.feedOfList[index], anyID(), newNumber())
    guard !pending.contains(where: { $0.secretID == id }) else { return }
    // Lists that share nothing cannot order their edits of one row.
    guard
      sharing != .none || id % 2 == feed || id >= 12 && server.feeds[feed].contains(where: { $0.id == id })
    else { return }
    switch random.int(below: 6) {
    case 0..<3 where server.rows[id] != nil:
      let handle = list.beginUpdate(id) { $0.mark = number }
      pending.append(Pending(handle: handle, kind: .mark(number), id: id, feed: feed))
      if handle.result == .notFound { isExact = false }
    case 3: pending.append(Pending(handle: list.beginRemove(id), kind: .remove, id: id, feed: feed))
    default:
      let handle = list.beginInsert(EditedRow(id: -number, account: account), at: .start)
      let kind = Pending.Kind.draft(id: number, willBeSent: random.chance(0.75))
      pending.append(Pending(handle: handle, kind: kind, id: -number, feed: feed))
    }
    trace.append("list \(index) begins \(pending.last.map { "\($0.kind) of \($0.id)" } ?? "")")
  }

  /// The server stores the next draft of a feed, and pushes it before it answers.
  func echo(through index: Int) {
    let feed = Self.feedOfList[index]
    guard let next = pending.firstIndex(where: { $0.feed == feed && $0.secretID != nil }),
      let id = pending[next].sentID, server.rows[id] == nil
    else { return }
    let row = EditedRow(id: id, account: account)
    pending[next].isEchoed = true
    server.rows[id] = row
    server.putOnTop(id, of: feed)
    note("list \(index) inserts the echo \(id)") { lists[index].insert(row, at: .start) }
    expectSentDraft(id, in: feed)
  }

  private func expectSentDraft(_ id: Int, in feed: Int) {
    expect(feed) {
      $0.raised[feed].insert(id)
      $0.drafts[feed] = ($0.drafts[feed] + [id]).sorted()
    }
  }

  func end(_ index: Int) {
    let edit = pending[index]
    let succeeds = if case .draft(_, let willBeSent) = edit.kind { willBeSent } else { random.chance(0.7) }
    trace.append("\(edit.kind) of \(edit.id) succeeds: \(succeeds)")
    // The server stores drafts in the order in which they were sent, though it may answer in another.
    for earlier in pending[...index] where succeeds && edit.sentID != nil && earlier.feed == edit.feed {
      guard let id = earlier.secretID, server.rows[id] == nil else { continue }
      server.rows[id] = EditedRow(id: id, account: account)
      server.putOnTop(id, of: edit.feed)
    }
    pending.remove(at: index)
    // Otherwise its handle is only dropped.
    guard succeeds else { return random.chance(0.5) ? edit.handle.rollBack() : () }
    switch edit.kind {
    case .mark(let number):
      guard var row = server.rows[edit.id] else { return edit.handle.rollBack() }
      server.rows[edit.id]?.mark = max(row.mark, number)
      committedMarks[edit.id] = max(row.mark, number)
      // The server's reply is from before any later edit.
      let isLatest = row.mark < number
      row.mark = number
      let givesRow = random.chance(0.5) && (isLatest || isExact)
      note("  as the server's row: \(givesRow)") { edit.handle.commit(as: givesRow ? row : nil) }
      expect(edit.feed) { $0.marks[edit.id] = max($0.marks[edit.id] ?? 0, number) }
    case .remove:
      server.delete(edit.id)
      edit.handle.commit()
      noteRemoval(of: edit.id, feed: edit.feed)
    case .draft(let id, _):
      // The reply has the row as it was first stored.
      edit.handle.commit(as: edit.isEchoed ? EditedRow(id: id, account: account) : server.rows[id])
      if !edit.isEchoed { expectSentDraft(id, in: edit.feed) }
    }
  }

  /// A removal ends the row's pending edits.
  private func noteRemoval(of id: Int, feed: Int) {
    expect(feed) { $0.removed.insert(id) }
    pending.removeAll { $0.id == id && table(of: $0.feed) == table(of: feed) }
  }

  func table(of feed: Int) -> Int { sharing == .none ? feed : 0 }

  private func expect(_ feed: Int, _ change: (inout EditExpectations) -> Void) {
    change(&expected[table(of: feed)])
  }

  func anyID() -> Int {
    let ids = server.rows.keys.sorted()
    return ids.isEmpty ? 0 : ids[random.int(below: ids.count)]
  }

  func newNumber() -> Int {
    lastNumber += 1
    return lastNumber
  }
}
