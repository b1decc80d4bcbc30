import PaginatorAccount
import PaginatorTesting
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
  let account: PagedAccount
  let chat: Chat
  var ids: [Int] { chat.list.snapshot.items.map(\.id) }

  init() throws {
    account = try PagedAccount(id: "me", in: InMemoryAccountStore(), clock: ManualPaginatorClock())
    chat = Chat(id: "7", in: account, api: server)
  }

  @Test func opensAtAnOldMessageAndReachesAPushWithoutAHole() async {
    await chat.open(at: 50)
    chat.list.receive(server.post())
    #expect(ids == Array(31...50) && chat.list.snapshot.anchor == 50)
    for _ in 1...3 { await chat.list.loadNext() }
    await chat.list.loadPrevious()
    #expect(ids == Array(11...101))
  }

  @Test func sentMessageShowsAtOnceAndTakesTheServersID() async throws {
    await chat.open(at: 100)
    server.onSend = {
      chat.list.receive(server.post())
      #expect(ids.suffix(2) == [101, -1] && chat.list.snapshot.items.last?.isSending == true)
    }
    try await chat.send("Hello")
    #expect(ids == Array(81...102))
    // The server's echo of it.
    chat.list.receive(Message(id: 102))
    #expect(ids == Array(81...102))
  }

  @Test func unsentMessageIsTakenBack() async {
    await chat.open(at: 100)
    server.onSend = { throw Broken() }
    await #expect(throws: Broken.self) { try await chat.send("Hello") }
    #expect(ids == Array(81...100))
  }

  @Test func missedMessagesLandBeforeOnePushedSince() async {
    await chat.list.start()
    server.lastID += 15
    chat.list.receive(server.post())
    await account.resume()
    #expect(ids == Array(81...116) && chat.list.snapshot.next.isAtEnd)
  }
}
