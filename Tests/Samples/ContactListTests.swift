import PaginatorList
import PaginatorTesting
import SQLiteExample
import TestSupport
import Testing

@testable import Samples

@Suite(.timeLimit(.minutes(5))) @MainActor final class ContactListTests {
  let folder: ScratchFolder
  let writer: SQLiteConnection
  let clock = ManualPaginatorClock()
  let contacts: ContactList
  /// A table view of ten rows, which gets its count from the changes alone.
  var table = (top: 0, count: 0)
  var shown: ContactList.Snapshot
  var observation: PaginatorExecution?

  var visible: Range<Int> { table.top..<table.top + 10 }
  var names: [String?] { visible.map { shown.slots[$0]?["name"]?.string } }

  /// 100 contacts for each letter from a to y: a00, a01 and so on.
  init() async throws {
    folder = try ScratchFolder()
    let path = folder.url.appendingPathComponent("contacts.db").path
    writer = try SQLiteConnection(path: path, isWritable: true)
    try await writer.execute(
      """
      PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;
      CREATE TABLE contacts (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT COLLATE NOCASE);
      CREATE INDEX by_name ON contacts (name);
      WITH RECURSIVE n(i) AS (VALUES (0) UNION ALL SELECT i + 1 FROM n WHERE i < 2499)
      INSERT INTO contacts (name) SELECT char(97 + i % 25) || printf('%02d', i / 25) FROM n;
      """)
    var config = PaginatorConfig()
    (config.clock, config.attemptTimeout) = (clock, nil)
    contacts = try await ContactList(path: path, config: config)
    shown = contacts.list.snapshot
    observation = contacts.follow(
      visible: { [weak self] in self?.visible ?? 0..<0 },
      show: { [weak self] snapshot, changes, top in
        guard let self else { return }
        shown = snapshot
        table.count += changes.inserts.joined().count - changes.deletes.joined().count
        if let top { scroll(to: top) }
      })
    await contacts.list.start()
    await settle()
  }

  @Test func opensWithASlotForEveryContact() {
    #expect(table.count == 2500 && shown.items.count == 50 && names.first == "a00")
  }

  @Test func everyLetterLeadsToItsFirstContactOrTheEnd() async throws {
    for letter in ContactList.letters {
      try await contacts.jump(to: letter)
      await settle()
      #expect(letter == "Z" ? names.last == "y99" : names.first == letter.lowercased() + "00", "\(letter)")
    }
  }

  @Test func aLetterThatIsInViewGoesToTheTop() async throws {
    scroll(to: 95)
    await settle()
    try await contacts.jump(to: "B")
    await settle()
    #expect(table.top == 100)
  }

  @Test func onlyTheLastLetterIsOpened() async throws {
    let version = shown.anchorVersion
    let jumps = ["C", "D", "E"].map { letter in Task { try await contacts.jump(to: letter) } }
    for jump in jumps { try await jump.value }
    await settle()
    #expect(names.first == "e00" && shown.anchorVersion == version + 1)
  }

  @Test func theScreenStaysStillWhileAnotherConnectionWrites() async throws {
    try await contacts.jump(to: "M")
    await settle()
    let before = names
    try await writer.execute(
      "DELETE FROM contacts WHERE name < 'c'; UPDATE contacts SET name = 'M03' WHERE name = 'm03'")
    while table.count == 2500, !Task.isCancelled {
      clock.advance(by: .milliseconds(50))
      await settle()
    }
    #expect(table == (top: 1000, count: 2300))
    #expect(names == before.map { $0 == "m03" ? "M03" : $0 })

    try await contacts.jump(to: "D")
    await settle()
    #expect(table.top == 100 && names.first == "d00")
  }

  private func scroll(to top: Int) {
    table.top = min(top, table.count - 10)
    for slot in visible { contacts.list.slotAppeared(slot) }
  }

  /// Showing a snapshot can scroll, and so start another load.
  private func settle() async {
    repeat {
      await contacts.list.settled()
      await Task.yield()
    } while (shown != contacts.list.snapshot || shown.next.isLoading) && !Task.isCancelled
  }
}
