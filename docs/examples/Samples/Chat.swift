import PaginatorAccount

nonisolated struct Message: Codable, Identifiable, Equatable, Sendable {
  /// The server's IDs are positive, and rise with time.
  let id: Int
  var text = ""

  var isSending: Bool { id < 0 }
}

nonisolated protocol ChatAPI: Sendable {
  /// The messages just before or after `id`, oldest first. With nil, the latest.
  func messages(_ direction: PageDirection, from id: Message.ID?, limit: Int) async throws
    -> (messages: [Message], hasOlder: Bool, hasNewer: Bool)
  func send(_ text: String) async throws -> Message
}

/// One conversation, oldest message first.
@MainActor final class Chat {
  let list: PagedListOf<Message>
  private let api: any ChatAPI
  private let source: CursorDataSource<Message>
  private var lastDraftID = 0

  init(id: String, in account: PagedAccount, api: any ChatAPI) {
    self.api = api
    source = CursorDataSource(
      hasStableKeys: true,
      directional: { cursor, direction, limit in
        let reply = try await api.messages(direction, from: cursor.flatMap { Int($0) }, limit: limit)
        let cursors = reply.messages.map { "\($0.id)" }
        return CursorSlice(
          reply.messages, previous: reply.hasOlder ? cursors.first : nil,
          next: reply.hasNewer ? cursors.last : nil)
      })
    list = account.list(["chat", id], source, newest: .end, orderedBy: { $0.id < $1.id })
  }

  /// Opens the page that ends with a message. A cursor leaves out its own row, hence the next ID.
  func open(at id: Message.ID) async {
    await list.jump(to: source.key(for: "\(id + 1)", toward: .backward), anchor: id)
  }

  /// Shows the message under a temporary ID until the server gives its own. On failure, takes it back and throws.
  func send(_ text: String) async throws {
    lastDraftID -= 1
    let sending = list.beginInsert(Message(id: lastDraftID, text: text))
    do {
      sending.commit(as: try await api.send(text))
    } catch {
      sending.rollBack()
      throw error
    }
  }
}
