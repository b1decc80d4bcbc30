import Foundation

/// One type of action: how it is decoded and, once the app has said, how it is sent.
struct ActionKind: Sendable {
  typealias Handler = @Sendable (any PagedAction, UUID) async throws -> (any AnyServersItem)?

  /// An action, and the edits that show it.
  struct Decoded {
    let action: any PagedAction
    let edits: [any ActionEdit]
  }

  let type: any PagedAction.Type
  let handler: Handler?

  init(_ type: any PagedAction.Type) {
    self.type = type
    handler = nil
  }

  init<Action: PagedAction>(
    _ type: Action.Type, handler: @escaping @Sendable (Action, UUID) async throws -> (any AnyServersItem)?
  ) {
    self.type = type
    self.handler = { action, key in
      // Two types have one name, and the other has taken this one's place since the action was decoded.
      guard let action = action as? Action else { throw CancellationError() }
      return try await handler(action, key)
    }
  }

  /// The action of a record, with the server's IDs in the place of those of sent drafts.
  func decode(_ record: ActionRecord) throws -> Decoded {
    let json = try record.sentDrafts.reduce(record.action) { try replacing($1, in: $0) }
    return try decode(json)
  }

  private func decode(_ json: String) throws -> Decoded {
    let action = try type.decoded(from: json)
    let edits = PagedEdits()
    action.show(in: edits)
    return Decoded(action: action, edits: edits.edits)
  }

  /// Tries each place that reads like the draft's ID, and keeps the change if an edit then names the server's item.
  ///
  ///     {"post":-1,"text":"it is -1 outside","vote":-1}   Only the first is the draft's.
  private func replacing(_ sent: ActionRecord.SentDraft, in json: String) throws -> String {
    let pieces = json.components(separatedBy: sent.draft.id)
    func names(in json: String) throws -> [ItemName] { try decode(json).edits.map(\.item) }
    // In no order, since `show` may go through a set.
    func others(_ names: [ItemName]) -> Set<ItemName> { Set(names).subtracting([sent.draft, sent.name]) }
    var oldNames = try names(in: json)
    var head = pieces[0]
    for index in pieces.indices.dropFirst() {
      let tail = pieces[index...].joined(separator: sent.draft.id)
      let newNames = (try? names(in: head + sent.id + tail)) ?? oldNames
      let namesDraftLess = newNames.count { $0 == sent.draft } < oldNames.count { $0 == sent.draft }
      let isDraftsID = namesDraftLess && newNames.contains(sent.name) && others(newNames) == others(oldNames)
      if isDraftsID { oldNames = newNames }
      head += (isDraftsID ? sent.id : sent.draft.id) + pieces[index]
    }
    return head
  }
}

extension PagedAction {
  fileprivate static func decoded(from json: String) throws -> Self {
    try JSONDecoder().decode(Self.self, from: Data(json.utf8))
  }
}
