import Foundation
@_spi(Siblings) import PaginatorCore

/// One action in an outbox, from when it is saved or read until its file is deleted.
final class SavedAction {
  let file: ActionFileName
  /// Nil if its file cannot be read.
  var record: ActionRecord?
  /// Nil until its type is known, and if it does not decode.
  private(set) var decoded: ActionKind.Decoded?
  private(set) var handler: ActionKind.Handler?
  /// Why it cannot be read or decoded.
  var unreadable: PaginatorError?
  /// Why its last attempt failed.
  var failure: PaginatorError?
  /// The edits that show. Dropping their handles rolls them back.
  var shown: [(edit: any ActionEdit, handle: (any Sendable)?)] = []
  /// An earlier action that it depends on cannot be sent.
  var isHeld = false
  /// That one has a draft that does not show, so this one does not either.
  var lacksDraft = false
  /// From the start of an attempt until that has failed, or the action's file is deleted.
  var isSending = false
  /// The app has discarded it during an attempt.
  var isUnwanted = false
  var failureCount = 0
  /// By the clock's uptime.
  var nextAttemptAt = Duration.zero
  /// An attempt has begun, or may have in an earlier launch.
  var mayBeOnServer: Bool
  /// That was so when it was last shown, so the rows beneath its edits may have them already.
  var mayBeInRows = false

  init(_ record: ActionRecord?, in file: ActionFileName, isNew: Bool) {
    self.file = file
    self.record = record
    mayBeOnServer = !isNew
    failure = record?.refusal.map { PaginatorError(.init(rawValue: $0.code), reason: $0.reason) }
  }

  var state: PagedSavedAction.State {
    if isSending { return .sending }
    if unreadable != nil { return .unreadable }
    if record?.refusal != nil { return .refused }
    if handler == nil { return .unhandled }
    return isHeld ? .held : .waiting
  }

  var summary: PagedSavedAction {
    PagedSavedAction(
      id: file.key, state: state, action: decoded?.action, savedName: record?.type, json: record?.action,
      date: record?.date,
      error: unreadable ?? failure)
  }

  var turn: Int32 { record?.turn ?? file.number }
  var items: [ItemName] { record?.items ?? [] }
  var drafts: [ItemName] { record?.drafts ?? [] }

  /// The edits that are to show.
  var edits: [any ActionEdit] { record?.refusal == nil && !lacksDraft ? decoded?.edits ?? [] : [] }

  /// What later actions must not touch while this one stays as it is. One that may yet go first keeps its order.
  var itemsToBar: [ItemName] {
    switch state {
    case .unhandled, .held: items
    case .refused, .unreadable: drafts
    default: []
    }
  }

  /// Its edits have been committed, and must not show again.
  func noteTaken() {
    decoded = decoded.map { .init(action: $0.action, edits: []) }
    shown = []
  }

  func decode(as kind: ActionKind) {
    guard let record else { return }
    let result = Result { try kind.decode(record) }
    decoded = try? result.get()
    handler = kind.handler
    unreadable = result.failure.map {
      PaginatorError(
        .invalidAction, reason: "the action does not decode as \(kind.type)", underlyingError: $0)
    }
  }
}
