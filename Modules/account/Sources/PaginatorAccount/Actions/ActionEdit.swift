import Foundation
@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorList

/// One of an action's edits, whatever its type of item.
protocol ActionEdit {
  var item: ItemName { get }
  /// The name of the list, if it concerns only one.
  var list: [String]? { get }
  var isDraft: Bool { get }
  /// Whether it gives its item a value, which the server's can replace.
  var setsValue: Bool { get }

  /// Why it cannot be made, if the app has named the list of another type.
  func problem(in account: PagedAccount) -> String?
  /// Gives the handle of a pending edit, which rolls that back if it is dropped. Nil if its list is closed.
  func begin(in account: PagedAccount) -> (any Sendable)?
  /// Makes it lasting.
  ///
  /// - Parameters:
  ///   - handle: What `begin` gave.
  ///   - reply: The server's form of its item.
  ///   - repeatedSince: If the server may have had the action before this showing of it, the action's date.
  ///   - account: Its account.
  func commit(
    _ handle: (any Sendable)?, as reply: (any AnyServersItem)?, repeatedSince: Date?, in account: PagedAccount
  )
}

struct ItemEdit<Item: Codable & Identifiable & Sendable>: ActionEdit where Item.ID: Codable & Sendable {
  enum Change {
    case update(@Sendable (inout Item) -> Void)
    case remove
    case dismiss
    case insert(Item, PagedListEdge, isDraft: Bool)
    /// An update of another item puts it there.
    case innerDraft(embed: (PagedAccount) -> Void)
    case reference
  }

  let item: ItemName
  let list: [String]?
  private let change: Change
  fileprivate let id: Item.ID

  init(_ change: Change, of id: Item.ID, in list: [String]? = nil) {
    self.change = change
    self.id = id
    self.list = list
    item = ItemName(Item.self, id)
  }

  var isDraft: Bool {
    switch change {
    case .insert(_, _, let isDraft): isDraft
    case .innerDraft: true
    case .update, .remove, .dismiss, .reference: false
    }
  }

  var setsValue: Bool {
    switch change {
    case .update, .insert: true
    case .remove, .dismiss, .innerDraft, .reference: false
    }
  }

  func problem(in account: PagedAccount) -> String? {
    guard let list, case .takenBy(let other) = account.lists.find(list, of: Item.self) else { return nil }
    return "the list \(list) holds \(other), and an action edits it as one of \(Item.self)"
  }

  func begin(in account: PagedAccount) -> (any Sendable)? {
    if case .insert(let item, _, isDraft: false) = change { account.items(Item.self).standIn(item) }
    if case .innerDraft(let embed) = change { embed(account) }
    let edit: PagedPendingEdit<Item>? =
      switch change {
      case .update(let update): account.items(Item.self).beginUpdate(id, update)
      case .remove: account.items(Item.self).beginRemove(id)
      case .dismiss: openList(in: account)?.beginDismiss(id)
      case .insert(let item, let edge, _): openList(in: account)?.beginInsertOfAction(item, at: edge)
      case .innerDraft, .reference: nil
      }
    guard let edit else { return nil }
    return edit
  }

  func commit(
    _ handle: (any Sendable)?, as reply: (any AnyServersItem)?, repeatedSince: Date?, in account: PagedAccount
  ) {
    guard let edit = handle as? PagedPendingEdit<Item> else {
      // A closed list asks the server when it next opens.
      if let list { account.invalidate(list) }
      return
    }
    if let repeatedSince { account.items(Item.self).notePendingUpdatesMayBeIn(id, since: repeatedSince) }
    edit.commit(as: (reply as? ServersItem<Item>)?.item)
  }

  private func openList(in account: PagedAccount) -> PagedListOf<Item>? {
    guard let list, case .open(let open) = account.lists.find(list, of: Item.self) else { return nil }
    return open as? PagedListOf<Item>
  }
}

/// What a handler has returned, whatever its type.
protocol AnyServersItem: Sendable {
  var name: ItemName { get }

  /// Gives the item, and those inside it, to their tables. `draft` is one that no open list has replaced.
  func put(insteadOf draft: (any ActionEdit)?, requestedAt: Date, in account: PagedAccount)
}

struct ServersItem<Item: Codable & Identifiable & Sendable>: AnyServersItem
where Item.ID: Codable & Sendable {
  let item: Item

  init(_ item: Item) { self.item = item }

  var name: ItemName { ItemName(Item.self, item.id) }

  func put(insteadOf draft: (any ActionEdit)?, requestedAt: Date, in account: PagedAccount) {
    if let draft = draft as? ItemEdit<Item> { account.items(Item.self).replaceDraft(draft.id, with: item) }
    account.items(Item.self).receive(item, requestedAt: requestedAt)
  }
}
