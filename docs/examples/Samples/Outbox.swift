import Foundation
import PaginatorList

nonisolated struct Draft: Codable, Equatable, Sendable {
  /// The idempotency key of every attempt to send it.
  var key = UUID()
  let text: String
  /// Why the server will never take it.
  var refusal: String?
}

/// An error after which sending again is no use.
nonisolated struct Refusal: Error {
  let reason: String
}

nonisolated protocol PostingAPI: Sendable {
  /// Makes one post for each key, and gives that post again if the key is repeated.
  func post(_ text: String, idempotencyKey: UUID) async throws -> Status
}

/// Keeps posts on disk, and pending in a list, until the server has them. Make one for each account.
@MainActor final class Outbox {
  private let file: URL
  private let list: PagedListOf<Status>
  private let api: any PostingAPI
  private let account: PaginatorGroup
  private var saved: [Draft] = []
  private var rows: [UUID: PagedPendingEdit<Status>] = [:]
  private var lastSend: Task<Void, any Error>?

  /// The waiting and the refused, oldest first.
  var drafts: [Draft] { account.isPurged ? [] : saved }

  /// `folder` is the outbox's alone, and not in Caches. It throws if the drafts there cannot be read.
  init(folder: URL, list: PagedListOf<Status>, api: any PostingAPI, account: PaginatorGroup) throws {
    file = folder.appendingPathComponent("drafts.json")
    (self.list, self.api, self.account) = (list, api, account)
    // Before reading, so that a logout also erases a file that cannot be read.
    let hasJoined = account.eraseOnPurge(folder.path) { done in
      // On the main actor, so that no save is under way.
      Task { @MainActor in
        done(
          Result { do { try FileManager.default.removeItem(at: folder) } catch CocoaError.fileNoSuchFile {} })
      }
    }
    guard hasJoined else { throw PaginatorError(.purged) }
    do {
      saved = try JSONDecoder().decode([Draft].self, from: Data(contentsOf: file))
    } catch CocoaError.fileReadNoSuchFile {}
    for draft in saved where draft.refusal == nil { show(draft) }
  }

  /// Saves a draft and shows it. If it throws, nothing has changed: leave the text in the editor.
  func add(_ text: String) throws {
    let draft = Draft(text: text)
    try save(drafts + [draft])
    show(draft)
  }

  /// Sends the waiting drafts in order, after any earlier call, and stops at an error that is no refusal.
  func send() async throws {
    let task = Task { [lastSend] in
      _ = await lastSend?.result
      while let draft = drafts.first(where: { $0.refusal == nil }) { try await send(draft) }
    }
    lastSend = task
    try await task.value
  }

  /// Forgets a refused draft. One that is waiting stays, since the server may have it already.
  func discard(_ draft: Draft) throws { try save(drafts.filter { $0.key != draft.key || $0.refusal == nil }) }

  private func send(_ draft: Draft) async throws {
    do {
      let status = try await api.post(draft.text, idempotencyKey: draft.key)
      try save(drafts.filter { $0.key != draft.key })
      rows.removeValue(forKey: draft.key)?.commit(as: status)
    } catch let refusal as Refusal {
      try save(drafts.map { $0 == draft ? Draft(key: $0.key, text: $0.text, refusal: refusal.reason) : $0 })
      rows.removeValue(forKey: draft.key)?.rollBack()
    }
  }

  private func show(_ draft: Draft) {
    let row = Status(id: "draft-\(draft.key)", content: draft.text)
    rows[draft.key] = list.beginInsert(row, at: .start, alwaysVisible: true)
  }

  private func save(_ drafts: [Draft]) throws {
    guard !account.isPurged else { throw PaginatorError(.purged) }
    try FileManager.default.createDirectory(
      at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
    try JSONEncoder().encode(drafts).write(to: file, options: .atomic)
    saved = drafts
  }
}
