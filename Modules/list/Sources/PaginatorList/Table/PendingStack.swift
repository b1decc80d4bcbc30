import Foundation
import PaginatorAsync

/// The pending edits of one row, in the order in which they began, over the value that it had then.
///
/// A page that comes during an update does not change that value: it may already hold the update, and a count would
/// then rise twice. If it brings anything else, what is committed is in doubt.
struct PendingStack<Item: Sendable, ID: Hashable & Sendable> {
  typealias Version = ItemVersion<Item>

  indirect enum Change {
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
    /// The origin as it was before a later edit was committed beneath this one.
    var formerOrigin: Item?

    var draft: Draft<Item, ID>? {
      if case .insert(let draft) = change { draft } else { nil }
    }

    var isUpdate: Bool {
      if case .update = change { true } else { false }
    }

    var isPendingUpdate: Bool { isUpdate && !isCommitted }

    func hides(in feed: FeedEdits<Item, ID>) -> Bool {
      switch change {
      case .remove: true
      case .dismiss(let other): other === feed
      case .update, .insert: false
      }
    }
  }

  /// Nil until the row has come.
  var origin: Version?
  /// What a draft was given. It stands in while there is no `origin`.
  var draftItem: Item?
  var begunAt: Date
  var layers: [Layer] = []
  /// The value with every layer, as of the last `refresh`.
  private(set) var shown: Item?
  /// The server may have more than `origin` and the layers, so what is committed is in doubt.
  private var isOvertaken = false

  init(on origin: Version?, at date: Date) {
    self.origin = origin?.item == nil ? nil : origin
    begunAt = date
  }

  var isOver: Bool { layers.allSatisfy { $0.isCommitted } }

  /// The value beneath the layers.
  var start: Item? { origin?.item ?? draftItem }

  var isRemoved: Bool {
    let lastRemoval = layers.lastIndex { if case .remove = $0.change { true } else { false } }
    return lastRemoval.map { layers[$0...].allSatisfy { $0.draft == nil } } ?? false
  }

  /// Whether the item exists only as a draft. Changes to it then go with the draft, and are not saved.
  var isUnsent: Bool { origin == nil && draftItem != nil }

  /// The value without the edits that may yet be rolled back. A committed update starts from it.
  var base: Version? {
    // With nothing pending, that is the value on screen, and no closure need run again.
    guard let item = (isOver ? shown : nil) ?? value(of: layers.filter({ $0.isCommitted })) else {
      return nil
    }
    return Version(
      item: item, asOf: origin?.asOf ?? begunAt, isInDoubt: isOvertaken || origin?.isInDoubt == true)
  }

  func draft(in feed: FeedEdits<Item, ID>) -> Draft<Item, ID>? {
    layers.last { $0.draft?.feed === feed }?.draft
  }

  /// The row as the lists of a feed are to show it.
  func row(in feed: FeedEdits<Item, ID>) -> PendingRow<Item> {
    let isHidden = layers.last { $0.hides(in: feed) || $0.draft?.feed === feed }?.hides(in: feed) == true
    var row = PendingRow(value: isHidden ? .hidden : shown.map { .replaced($0) } ?? .unchanged)
    row.insert = draft(in: feed).map {
      .init(token: $0.token, side: $0.edge.direction, isAlwaysVisible: $0.isAlwaysVisible)
    }
    return row
  }

  mutating func refresh() { shown = isRemoved ? nil : value(of: layers) }

  /// Makes every update in another value than `start`.
  func updating(_ item: Item) -> Item? { value(of: layers, over: item) }

  /// Takes note of a value from the server.
  mutating func note(_ version: Version, isNewer: Bool, merge: ((Item, Item) -> Item)?) {
    guard let item = version.item else { return }
    let hasUpdate = layers.contains { $0.isUpdate }
    // One from before the update began cannot hold it. And an origin that may lack an edit is not worth keeping.
    let replacesOrigin = isNewer && (version.asOf < begunAt || origin?.isInDoubt == true)
    guard let own = origin?.item, hasUpdate, !replacesOrigin else {
      origin = version
      if hasUpdate, version.asOf > begunAt { isOvertaken = true }
      return
    }
    // The row's own fields win, and the reply fills in those that it lacks.
    if let merge { origin?.item = merge(item, own) }
    let bringsNothingElse = areKnownEqual(item, origin?.item) || areKnownEqual(item, value(of: layers))
    if isNewer, !bringsNothingElse { isOvertaken = true }
  }

  /// Says that the server may have had the updates since `date`, and so may a value from after that.
  mutating func noteUpdatesMayBeIn(since date: Date) {
    guard layers.contains(where: { $0.isUpdate }) else { return }
    begunAt = min(begunAt, date)
    if origin?.asOf ?? .distantPast > date { isOvertaken = true }
  }

  /// The two forms that the reply to a layer should have: with the edits made beneath it since, and without them.
  /// Nil if there are no such edits.
  func expectedReplies(to index: Int) -> (withLaterEdits: Item?, without: Item?)? {
    guard let former = layers[index].formerOrigin else { return nil }
    return (value(of: layers[...index]), value(of: layers[...index], over: former))
  }

  /// Takes the server's form of the item in the place of a layer, and so of the updates before it.
  ///
  /// Gives the tokens of those among them that are pending, if it cannot be told whether the server had them yet.
  mutating func settle(_ index: Int, as version: Version) -> [Int] {
    let (earlier, own) = (layers[..<index], layers[index])
    let pendingUpdates = earlier.filter { $0.isPendingUpdate }
    // A like is pending, and the reply to a later bookmark has come. Does that reply have the like?
    let hasThem = !pendingUpdates.isEmpty && areKnownEqual(version.item, value(of: layers[...index]))
    let lacksThem =
      !pendingUpdates.isEmpty && !hasThem
      && areKnownEqual(version.item, value(of: earlier.filter { $0.isCommitted } + [own]))
    layers = earlier.filter { !$0.isUpdate || lacksThem && !$0.isCommitted } + layers[(index + 1)...]
    if isUnsent, own.isUpdate { draftItem = version.item } else { origin = version }
    isOvertaken = false
    return hasThem || lacksThem ? [] : pendingUpdates.map { $0.token }
  }

  /// Takes a whole value that the app has given, such as a push. Like a page, it may have the pending updates already.
  mutating func receive(_ version: Version) {
    guard !isUnsent else { return draftItem = version.item }
    let hasUpdate = layers.contains { $0.isPendingUpdate }
    if hasUpdate, areKnownEqual(version.item, value(of: layers)) { return }
    rebase(on: version)
    // `isLiked = true` may be made twice, but `likes += 1` may not.
    if hasUpdate, !areKnownEqual(value(of: layers), value(of: layers + layers)) { isOvertaken = true }
  }

  /// Puts a committed value beneath the pending edits. It was made from `base`, so it has the committed ones.
  mutating func rebase(on version: Version) {
    isOvertaken = version.isInDoubt
    // A like is pending, and a later unlike is committed. Beneath the like, the unlike would lose its place.
    if let last = layers.lastIndex(where: { $0.isCommitted }),
      layers[..<last].contains(where: { $0.isPendingUpdate })
    {
      let inOrder = value(of: layers[...last])
      let committedFirst =
        layers[...last].filter { $0.isCommitted } + layers[...last].filter { !$0.isCommitted }
      if areKnownEqual(inOrder, base?.item) {
        layers = layers[...last].filter { !$0.isUpdate } + layers[(last + 1)...]
      } else if !areKnownEqual(inOrder, value(of: committedFirst)) {
        isOvertaken = true
      }
    }
    layers.removeAll { $0.isCommitted }
    for index in layers.indices where layers[index].formerOrigin == nil {
      layers[index].formerOrigin = start
    }
    guard !isUnsent else { return draftItem = version.item }
    // A sound origin stays sound, so that the next reply does not take its place.
    origin = Version(
      item: version.item, asOf: version.asOf, isInDoubt: version.isInDoubt && origin?.isInDoubt != false)
  }

  private func value(of layers: some Sequence<Layer>, over other: Item? = nil) -> Item? {
    guard var item = other ?? start else { return nil }
    for layer in layers {
      if case .update(let change) = layer.change { change(&item) }
    }
    return item
  }
}
