import Foundation
import PaginatorAsync

/// A pending insert.
struct Draft<Item: Sendable, ID: Hashable & Sendable> {
  let token: Int
  let begunAt: Date
  let feed: FeedEdits<Item, ID>
  /// The end as it was when the draft began, for when no list is left to say.
  let edge: FeedEdge
  let isAlwaysVisible: Bool
}

/// The edits that wait for a commit or a rollback, by their rows.
struct PendingEdits<Item: Sendable, ID: Hashable & Sendable> {
  /// The rows of the pending updates whose place a later edit's reply has taken, though it may not have had them.
  var overruled: [Int: ID] = [:]
  /// For each draft that has stepped in among the rows, the first few of the later drafts that have been sent.
  var followers: [Int: [(token: Int, placement: Placement<Item, ID>)]] = [:]
  private var stacks: [ID: PendingStack<Item, ID>] = [:]
  private var rowOfToken: [Int: ID] = [:]

  var isEmpty: Bool { stacks.isEmpty }

  var rows: [ID] { Array(stacks.keys) }

  subscript(id: ID) -> PendingStack<Item, ID>? { stacks[id] }

  /// Nil once that edit has ended.
  func row(of token: Int) -> ID? {
    rowOfToken[token].flatMap { id in
      stacks[id]?.layers.contains { $0.token == token && !$0.isCommitted } == true ? id : nil
    }
  }

  mutating func take(_ id: ID) -> PendingStack<Item, ID>? { stacks.removeValue(forKey: id) }

  mutating func put(_ stack: PendingStack<Item, ID>, for id: ID) { stacks[id] = stack }

  /// With nil, the edit's handle is done with it.
  mutating func setRow(_ id: ID?, of token: Int) { rowOfToken[token] = id }
}
