import Foundation
import PaginatorAsync

/// The app's changes: the pending ones, which lie over the rows, and the committed ones that replies have yet to get.
///
/// Methods that give a ``ListEdit`` only decide it. The machine then applies it, and the shell writes it through.
struct Edits<Item: Sendable, ID: Hashable & Sendable> {
  typealias Edit = ListEdit<Item, ID>
  /// Gets the timeline too, if that holds pages of the current feed.
  typealias Decision = (inout Edits, Timeline<Item, ID>?, ListContext<Item, ID>) -> Edit?

  private(set) var pending = PendingEdits<Item, ID>()
  /// When the app last removed a row of the server's, which makes later rows slide.
  private(set) var lastRemovalAt = Date.distantPast
  /// The edits made since the oldest running load began. The paginator edits what it still holds, but a page
  /// may have left it already.
  private var recent: [(tick: Int, time: Date, edit: Edit)] = []

  /// The rows of a reply, with the edits that were made after it was requested.
  func rows(of page: PaginatorPage<Item>, context: ListContext<Item, ID>) -> Run<Item, ID>.Page {
    var items = page.content
    var isEdited = false
    for (_, time, edit) in recent where page.requestedAt < time || context.isInFuture(page.requestedAt) {
      guard let edited = edit.applied(to: items, of: page, identify: context.identify) else { continue }
      (items, isEdited) = (edited, true)
    }
    return Run.Page((isEdited ? page.with { $0.content = items } : page).original, context: context)
  }

  /// Whether a row has been added, moved or removed since then, during a load that is still running.
  func hasShiftedRows(since date: Date) -> Bool {
    recent.contains { $0.time > date && ($0.edit.placesRow || $0.edit.vacatedID != nil) }
  }

  mutating func put(_ item: Item, for id: ID, context: ListContext<Item, ID>) -> Edit? {
    let itemID = context.identify(item)
    let staysPending = pending.isInsert(id) && !pending.sentRows.contains(id)
    pending.rebase(id, on: (item, itemID), tick: context.tick)
    return staysPending ? nil : .put(item, itemID: itemID, for: id)
  }

  mutating func remove(_ id: ID, context: ListContext<Item, ID>) -> Edit {
    pending.rebase(id, on: nil, tick: context.tick)
    return .remove(id)
  }

  /// `timeline` is nil unless it holds pages of the current feed.
  mutating func insert(
    _ item: Item, at place: PagedListPlace<ID>, in timeline: Timeline<Item, ID>?,
    context: ListContext<Item, ID>
  ) -> Edit {
    let id = context.identify(item)
    // Written through as an insert, a known row would also appear at `place` in the caches.
    if timeline?.rows.contains(id) == true {
      if !pending.isInsert(id) { pending.rebase(id, on: (item, id), tick: context.tick) }
      return .put(item, itemID: id, for: id)
    }
    return .insert(item, itemID: id, InsertionTarget(place, in: timeline, context: context))
  }

  /// `cached` is the row's value in the caches. Nil if neither they nor the timeline have it.
  func move(
    _ id: ID, to place: PagedListPlace<ID>, cached: Item?, in timeline: Timeline<Item, ID>?,
    context: ListContext<Item, ID>
  ) -> Edit? {
    var target = InsertionTarget(place, in: timeline, context: context)
    // Held back, the row would vanish from a list whose first page links to newer rows.
    if case .edge(var edge) = target, place.side == timeline?.pages.firstPageSide {
      edge.firstKey = context.firstKey
      target = .edge(edge)
    }
    return (timeline?.rows[id]?.item ?? cached).map { .move($0, itemID: id, target) }
  }

  /// `current` is the row's value in the timeline or the caches.
  mutating func begin(
    _ change: PendingEdits<Item, ID>.Change, token: Int, for id: ID, current: Item?,
    context: ListContext<Item, ID>
  ) {
    if case .remove = change { lastRemovalAt = context.now }
    pending.begin(change, token: token, for: id, current: current, tick: context.tick)
  }

  mutating func rollBack(_ token: Int, context: ListContext<Item, ID>) {
    pending.rollBack(token, tick: context.tick)
  }

  /// `final` is the server's form of the item.
  mutating func commit(
    _ token: Int, as final: Item?, in timeline: Timeline<Item, ID>?, context: ListContext<Item, ID>
  )
    -> Edit?
  {
    // An insert takes its final form first, so that no temporary ID reaches the caches.
    if let final, let id = pending.row(of: token), pending.isInsert(id) {
      _ = put(final, for: id, context: context)
    }
    switch pending.commit(token, tick: context.tick) {
    case .put(let item, let id)?:
      return final.map { put($0, for: id, context: context) }
        ?? .put(item, itemID: context.identify(item), for: id)
    case .remove(let id)?: return remove(id, context: context)
    case .insert(let item, let place)?:
      let edit = insert(item, at: PagedListPlace(side: place.side), in: timeline, context: context)
      // Held back now, it would vanish just as it is sent.
      if place.isAlwaysVisible, place.feed == pending.feed, case .insert(_, let id, .edge(let edge)) = edit,
        timeline?.reaches(edge) != true
      {
        pending.showSent(item, id: id, at: place, token: token, tick: context.tick)
      }
      return edit
    case nil: return nil
    }
  }

  /// Stops showing the committed inserts whose row or place `timeline` has got.
  mutating func settleSentRows(in timeline: Timeline<Item, ID>, context: ListContext<Item, ID>) {
    for id in pending.sentRows
    where timeline.rows.contains(id)
      || pending.insert(of: id).map({ timeline.pages.isAtEnd($0.side) }) ?? true
    {
      pending.stopShowingSent(id, tick: context.tick)
    }
  }

  /// Remembers an edit that is about to be applied to `timeline`.
  mutating func record(_ edit: Edit, in timeline: Timeline<Item, ID>, context: ListContext<Item, ID>) {
    if let id = edit.vacatedID, timeline.rows.place(of: id)?.standing != .local {
      lastRemovalAt = context.now
    }
    recent.append((context.tick, context.now, edit))
  }

  /// Lets go of the edits that no running load can need: those before `tick`, or with nil all.
  mutating func forget(before tick: Int?) {
    guard !recent.isEmpty else { return }
    recent.removeFirst(tick.map { tick in recent.prefix { $0.tick < tick }.count } ?? recent.count)
  }

  /// Left in the future by a clock that was set back, a removal would cast doubt on every seam until then.
  mutating func noteTime(context: ListContext<Item, ID>) {
    if context.isInFuture(lastRemovalAt) { lastRemovalAt = context.now }
  }

  mutating func setFeed(_ feed: ObjectIdentifier) { pending.feed = feed }

  mutating func discardPending() { pending.removeAll() }

  mutating func takeChangedRows() -> Set<ID> { pending.takeChangedRows() }
}

extension InsertionTarget where ID: Hashable {
  /// `timeline` is nil unless it holds pages of the current feed.
  init<Item>(_ place: PagedListPlace<ID>, in timeline: Timeline<Item, ID>?, context: ListContext<Item, ID>) {
    self =
      place.anchor.map { .beside($0, place.side) }
      ?? .edge(FeedEdge(place.side, of: timeline, context: context))
  }
}

extension FeedEdge {
  /// `timeline` is nil unless it holds pages of the current feed.
  init<Item, ID>(_ direction: PageDirection, of timeline: Timeline<Item, ID>?, context: ListContext<Item, ID>)
  {
    let endKey =
      timeline?.pages.isAtEnd(direction) == true ? timeline?.pages.outline(at: direction)?.key : nil
    self.init(
      direction: direction,
      sourceLeadsThisWay: context.traits.isPositional || timeline?.pages.leads[direction] == true,
      keys: [context.firstKey, endKey].compactMap { $0 })
  }
}
