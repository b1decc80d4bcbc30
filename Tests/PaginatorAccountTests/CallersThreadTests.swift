import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport
import Testing

/// The stepped clock runs background work only when it is told to, so whatever happens before that was done by the caller.
struct CallersThreadTests {
  private struct Note: Codable, Identifiable {
    static let decodedCount = Box(0)

    let id: Int
    var likes = 0

    init(id: Int) { self.id = id }

    init(from decoder: any Decoder) throws {
      Self.decodedCount.value += 1
      let post = try Post(from: decoder)
      id = post.id
      likes = post.likes
    }

    func encode(to encoder: any Encoder) throws { try Post(id: id, likes: likes).encode(to: encoder) }
  }

  private struct Like: PagedAction {
    func show(in edits: PagedEdits) { edits.update(Note.self, 2) { $0.likes += 1 } }
  }

  @Test func noCallOfAnOpenAccountDecodesOrTouchesAFile() throws {
    let device = try Device()
    let source = FakePageServer((0..<100).map(Note.init)).cursorSource()
    func files() -> [String] {
      device.scratch.files.map { "\($0.path) \(String(describing: try? Data(contentsOf: $0).map { $0 }))" }
    }
    func expectInBackground(_ call: () -> Void, sourceLocation: SourceLocation = #_sourceLocation) {
      let (decodedCount, before) = (Note.decodedCount.value, files())
      call()
      #expect(Note.decodedCount.value == decodedCount, sourceLocation: sourceLocation)
      #expect(files() == before, sourceLocation: sourceLocation)
      device.clock.settle()
    }

    // The second launch reads what the first has saved.
    for _ in 0..<2 {
      let account = try device.account()
      var opened: PagedListOf<Note>?
      expectInBackground { opened = account.list("home", source) }
      let list = try #require(opened)
      expectInBackground { list.perform(.start) }
      expectInBackground { for id in list.snapshot.items.map(\.id) { list.itemAppeared(id) } }
      expectInBackground { list.update(1) { $0.likes += 1 } }
      expectInBackground { list.receive(Note(id: -1)) }
      expectInBackground { account.send(Like()) { _ in } }
      expectInBackground { account.invalidate("home") }
      expectInBackground { account.resume {} }
      expectInBackground { account.suspend { _ in } }
      device.kill()
    }
    #expect(Note.decodedCount.value > 0)
    #expect(!device.pageFiles.isEmpty)
  }
}
