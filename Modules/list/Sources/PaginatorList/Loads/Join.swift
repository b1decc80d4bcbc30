import PaginatorAsync

/// Judges whether rows can have been missed between two pages.
struct Join<Item: Sendable, ID: Hashable & Sendable> {
  typealias Outline = PageOutline<Item, ID>

  let direction: PageDirection
  let context: ListContext<Item, ID>

  /// Whether `outer` meets the window's edge.
  func touches(_ outer: Outline, _ window: Window<Item, ID>) -> Bool {
    guard let inner = window.edge(direction) else { return true }
    return touches(outer, inner, hasRows: window.outermostID(direction) != nil, knows: window.knows)
  }

  /// Whether `outer` meets the single page `inner`.
  func touches(_ outer: Outline, _ inner: Outline) -> Bool {
    touches(outer, inner, hasRows: !inner.ids.isEmpty, knows: Set(inner.ids).contains)
  }

  /// Whether a cached page is too old to say anything of the rows next to `inner`.
  func predates(_ outer: Outline, _ inner: Outline) -> Bool {
    guard !context.traits.isStable, outer.page.origin != .source else { return false }
    return outer.requestedAt < inner.requestedAt || context.isInFuture(outer.requestedAt)
  }

  /// Whether the edge page, read again after `outer`, still ends on the same row. Nothing has then slid past
  /// the join, whatever the totals say: an estimate, or a busy feed's count, differs in every reply.
  func hasStoodStill(_ reread: Outline, before outer: Outline, _ window: Window<Item, ID>) -> Bool {
    guard context.traits.isPositional, !context.traits.checksOverlap, let edge = window.edge(direction),
      let lastID = edge.firstID(toward: direction.opposite)
    else { return false }
    return reread.firstID(toward: direction.opposite) == lastID
      && [edge, reread].allSatisfy { $0.page.key(toward: direction) == outer.key }
  }

  /// Whether `outer` would end the feed short of its total, with the rows that the edge page began with.
  func endsOnARepeat(_ outer: Outline, _ window: Window<Item, ID>) -> Bool {
    guard context.traits.isPositional, direction == .forward, outer.page.nextKey == nil, !outer.ids.isEmpty,
      let edge = window.edge(direction), edge.key != outer.key, let total = outer.page.totalCount,
      total == edge.page.totalCount
    else { return false }
    // After a first page of one row, that row rightly precedes the next page.
    let isOverlap = edge.precedingID == nil && outer.precedingID != nil && edge.ids.count == 1
    return total > window.pageOfRow.count && outer.firstReadID == edge.firstReadID && !isOverlap
      && !edge.page.isEdited
  }

  private func touches(_ outer: Outline, _ inner: Outline, hasRows: Bool, knows: (ID) -> Bool) -> Bool {
    if outer.firstID(toward: direction).map(knows) == true { return true }
    if direction == .forward, outer.precedingID.map(knows) == true { return true }
    if direction == .backward, inner.precedingID.map(outer.ids.contains) == true { return true }

    let (earlier, later) = direction == .forward ? (inner.page, outer.page) : (outer.page, inner.page)
    let isLinked =
      (earlier.nextKey == later.key || later.prevKey == earlier.key)
      && later.keyClosingGap(after: earlier) == nil
    guard context.traits.isPositional else { return isLinked || outer.ids.contains(where: knows) }
    if context.traits.checksOverlap, hasRows { return false }
    // The clock has been set back, so the times cannot rule out a removal in between.
    if context.isInFuture(inner.requestedAt), !context.isInFuture(outer.requestedAt) { return false }

    let older = inner.requestedAt < outer.requestedAt ? inner : outer
    let totalChanged =
      earlier.totalCount != later.totalCount && earlier.totalCount != nil && later.totalCount != nil
    return isLinked && !totalChanged && !older.page.hasLostItems && context.lastRemovalAt < older.requestedAt
  }
}
