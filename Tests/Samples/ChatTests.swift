import PaginatorList
import TestSupport
import Testing

@testable import Samples

@MainActor struct ChatTests {
  @MainActor final class Server: ChatAPI {
    var lastID = 100
    /// Runs while a message is on its way.
    var onSend: @MainActor () throws -> Void = {}

    @MainActor func messages(_ direction: PageDirection, from id: Message.ID?, limit: Int) async
      -> (messages: [Message], hasOlder: Bool, hasNewer: Bool)
    {
      let ids =
        if let id, direction == .forward { (1...lastID).filter { $0 > id }.prefix(limit) } else {
          (1...lastID).filter { $0 < id ?? .max }.suffix(limit)
        }
      return (ids.map { Message(id: $0) }, ids.first != 1, ids.last != lastID)
    }

    @MainActor func send(_ text: String) async throws -> Message {
      try onSend()
      return post()
    }

    func post() -> Message {
      lastID += 1
      return Message(id: lastID)
    }
  }

  let server = Server()
  let chat: Chat
  var ids: [Int] { chat.list.snapshot.items.map(\.id) }

  init() { chat = Chat(api: server, config: .manualTime) }

  @Test func opensAtAnOldMessageAndReachesAPushWithoutAHole() async {
    await chat.open(at: 50)
    chat.receive(server.post())
    #expect(ids == Array(31...50) && chat.list.snapshot.anchor == 50)
    for _ in 1...3 { await chat.list.loadNext() }
    await chat.list.loadPrevious()
    #expect(ids == Array(11...101))
  }

  @Test func sentMessageShowsAtOnceAndTakesTheServersID() async throws {
    await chat.open(at: 100)
    server.onSend = {
      chat.receive(server.post())
      #expect(ids.suffix(2) == [101, -1] && chat.list.snapshot.items.last?.isSending == true)
    }
    try await chat.send("Hello")
    #expect(ids == Array(81...102))
    // The server's echo of it.
    chat.receive(Message(id: 102))
    #expect(ids == Array(81...102))
  }

  @Test func unsentMessageIsTakenBack() async {
    await chat.open(at: 100)
    server.onSend = { throw Broken() }
    await #expect(throws: Broken.self) { try await chat.send("Hello") }
    #expect(ids == Array(81...100))
  }

  @Test func missedMessagesLandBeforeOnePushedSince() async {
    await chat.open(at: 90)
    await chat.list.loadNext()
    server.lastID += 45
    chat.receive(server.post())
    await chat.didReconnect()
    #expect(ids == Array(71...146) && chat.list.snapshot.next.isAtEnd)
  }
}
