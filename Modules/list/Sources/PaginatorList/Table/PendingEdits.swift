import Foundation
import PaginatorAsync

/// A pending insert. Once it is sent, it waits for the drafts that began before it at that end.
final class Draft<Item: Sendable, ID: Hashable & Sendable> {
  let token: Int
  let feed: FeedEdits<Item, ID>
  /// The end as it was when the draft began, for when no list is left to say.
  let edge: FeedEdge
  let isAlwaysVisible: Bool
  /// Nil once it is sent, and its value is the table's.
  var item: Item?
  /// Its item had been removed, and pages may still hold that in its old place.
  var isBack = false

  init(_ item: Item, token: Int, feed: FeedEdits<Item, ID>, edge: FeedEdge, isAlwaysVisible: Bool) {
    self.item = item
    self.token = token
    self.feed = feed
    self.edge = edge
    self.isAlwaysVisible = isAlwaysVisible
  }
}

/// The pending edits of one row, in the order in which they began, over the value that it had then.
///
/// A page that comes meanwhile does not change that value: it may already hold an edit, and a count would then rise
/// twice. If it brings anything else, what is committed is in doubt.
struct PendingStack<Item: Sendable, ID: Hashable & Sendable> {
  typealias Version = ItemVersion<Item>

  enum Change {
    case update(@Sendable (inout Item) -> Void)
    case remove
    case dismiss(from: FeedEdits<Item, ID>)
    case insert(Draft<Item, ID>)
  }

  struct Layer {
    let token: Int
    let change: Change
    /// A committed update stays while an earlier edit is pending, so that it keeps its place after that one.
    var isCommitted = false

    var draft: Draft<Item, ID>? {
      if case .insert(let draft) = change { draft } else { nil }
    }

    var isUpdate: Bool {
      if case .update = change { true } else { false }
    }
  }

  /// Nil until the row has come.
  var origin: Version?
  let begunAt: Date
  var layers: [Layer] = []
  /// The server may have more than `origin` and the layers, so what is committed is in doubt.
  private(set) var isOvertaken = false
  /// The value with every layer, as of the last `refresh`.
  private(set) var shown: Item?

  init(on origin: Version?, at date: Date) {
    self.origin = origin?.item == nil ? nil : origin
    begunAt = date
  }

  var isOver: Bool { layers.allSatisfy(\.isCommitted) }

  var isInDoubt: Bool { isOvertaken || origin?.isInDoubt == true }

  /// Whether the row is a draft that the server does not have yet.
  var isUnsent: Bool { unsentItem != nil }

  /// The value without the edits that may yet be rolled back.
  var durable: Version? {
    origin.map {
      Version(item: value(of: layers.filter(\.isCommitted)), asOf: $0.asOf, isInDoubt: isInDoubt)
    }
  }

  /// The value that a committed update starts from.
  var base: Version? { unsentItem.map { Version(item: $0, asOf: begunAt) } ?? durable }

  private var unsentItem: Item? { layers.last { $0.draft?.item != nil }?.draft?.item }

  func draft(in feed: FeedEdits<Item, ID>) -> Draft<Item, ID>? {
    layers.last { $0.draft?.feed === feed }?.draft
  }

  /// The row as the lists of a feed are to show it.
  func row(in feed: FeedEdits<Item, ID>) -> PendingRow<Item> {
    var isHidden = false
    for layer in layers {
      switch layer.change {
      case .remove: isHidden = true
      case .dismiss(let other) where other === feed: isHidden = true
      case .insert(let draft) where draft.feed === feed: isHidden = false
      default: break
      }
    }
    var row = PendingRow(value: isHidden ? .hidden : shown.map { .replaced($0) } ?? .unchanged)
    row.insert = draft(in: feed).map {
      .init(token: $0.token, side: $0.edge.direction, isAlwaysVisible: $0.isAlwaysVisible)
    }
    return row
  }

  mutating func refresh() { shown = value(of: layers) }

  /// Takes note of a value from the server.
  mutating func note(_ version: Version, isNewer: Bool, merge: ((Item, Item) -> Item)?) {
    guard let item = version.item else { return }
    // A value that may lack an edit is not worth keeping.
    guard let own = origin?.item, origin?.isInDoubt == false || !isNewer else {
      origin = version
      if version.asOf > begunAt { isOvertaken = true }
      return
    }
    // The row's own fields win, and the reply fills in those that it lacks.
    if let merge {
      origin?.item = merge(item, own)
      refresh()
    }
    let bringsNothingElse = areKnownEqual(item, origin?.item) || areKnownEqual(item, shown)
    if isNewer, !bringsNothingElse { isOvertaken = true }
  }

  /// Takes the server's form of the item in the place of a layer, and of the updates before it.
  mutating func settle(_ index: Int, as version: Version) {
    let settled = layers[index]
    // A draft also comes after a removal, as when the user undoes one.
    let earlier = layers[..<index].filter { settled.isUpdate ? !$0.isUpdate : $0.draft != nil }
    layers = earlier + (settled.isUpdate ? [] : [settled]) + layers[(index + 1)...]
    settled.draft?.item = nil
    for layer in earlier where layer.draft?.item != nil { layer.draft?.item = version.item }
    origin = version
    isOvertaken = false
  }

  /// Puts a committed value beneath the pending edits. It was made from `base`, so it has the committed ones.
  mutating func rebase(on version: Version) {
    guard !isUnsent else {
      for layer in layers where layer.draft?.item != nil { layer.draft?.item = version.item }
      return
    }
    // The value that it began from is to stay, although what was made of that is in doubt.
    var version = version
    isOvertaken = version.isInDoubt
    version.isInDoubt = version.isInDoubt && origin?.isInDoubt != false
    // A like is pending, and a later unlike is committed. Beneath the like, the unlike would lose its place.
    if let last = layers.lastIndex(where: \.isCommitted),
      layers[..<last].contains(where: { $0.isUpdate && !$0.isCommitted })
    {
      let isOverruled = areKnownEqual(value(of: layers[...last]), durable?.item)
      if isOverruled { layers = layers[...last].filter { !$0.isUpdate } + layers[(last + 1)...] }
      if !isOverruled { isOvertaken = true }
    }
    layers.removeAll(where: \.isCommitted)
    origin = version
  }

  private func value(of layers: some Sequence<Layer>) -> Item? {
    layers.reduce(into: origin?.item) { item, layer in
      switch layer.change {
      case .update(let change):
        guard var changed = item.take() else { return }
        change(&changed)
        item = changed
      case .remove: item = nil
      case .dismiss: break
      case .insert(let draft): item = draft.item ?? item
      }
    }
  }
}

/// The edits that wait for a commit or a rollback, by their rows.
struct PendingEdits<Item: Sendable, ID: Hashable & Sendable> {
  private var stacks: [ID: PendingStack<Item, ID>] = [:]
  private var rowOfToken: [Int: ID] = [:]

  var rows: [ID] { Array(stacks.keys) }

  subscript(id: ID) -> PendingStack<Item, ID>? { stacks[id] }

  func row(of token: Int) -> ID? { rowOfToken[token] }

  func draft(_ token: Int) -> (id: ID, draft: Draft<Item, ID>)? {
    guard let id = rowOfToken[token] else { return nil }
    return stacks[id]?.layers.first { $0.token == token }?.draft.map { (id, $0) }
  }

  mutating func take(_ id: ID) -> PendingStack<Item, ID>? {
    let stack = stacks.removeValue(forKey: id)
    for layer in stack?.layers ?? [] { rowOfToken[layer.token] = nil }
    return stack
  }

  mutating func put(_ stack: PendingStack<Item, ID>, for id: ID) {
    stacks[id] = stack
    for layer in stack.layers where !layer.isCommitted { rowOfToken[layer.token] = id }
  }
}
