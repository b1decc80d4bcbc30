import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// What shows that rows have slid between two requests.
enum SlideSign {
  /// Keys name rows, so nothing slides.
  case none
  /// Each page names the row before it.
  case precedingRow
  /// The total has changed, or the app has removed a row.
  case count

  init(_ traits: PageKeyTraits) {
    self = !traits.isPositional ? .none : traits.checksOverlap ? .precedingRow : .count
  }
}

/// The evidence that a key has led from one of a timeline's pages to a reply, with no sign of a slide.
struct KeyLink<Item: Sendable, ID: Hashable & Sendable> {
  typealias Outline = PageOutline<Item, ID>

  /// The landmark that the reply follows, if there is one.
  private(set) var origin: ID?
  /// Whether no landmark lies beyond the origin.
  private(set) var startsAtEdge = false
  private let context: ListContext<Item, ID>
  private let slidAt: Date

  private var sign: SlideSign { SlideSign(context.traits) }

  init?(
    to page: Outline, from timeline: Timeline<Item, ID>, toward side: PageDirection,
    on occasion: SeamOccasion<Item, ID>, lastRemovalAt: Date, context: ListContext<Item, ID>
  ) {
    (self.context, slidAt) = (context, timeline.slidAt)
    guard let edge = timeline.pages.outline(at: side) else { return nil }
    // The edge's own page, read again, follows what that page followed.
    let isEdgeAgain = edge.key == page.key && edge.key(toward: side) != page.key
    guard let inner = isEdgeAgain ? timeline.pages.outlineBehindEdge(side) : edge,
      timeline.reaches(endOf: inner, toward: side, context: context)
    else { return nil }

    // Offsets that give none of the rows that they gave before have slid, whatever the total says.
    if isEdgeAgain, sign == .count, !page.ids.isEmpty, !edge.ids.isEmpty,
      Set(edge.ids).subtracting(context.pins.ids).isDisjoint(with: page.ids)
    {
      return nil
    }

    let lastRow = timeline.outermostLandmark(side)
    let (earlier, later) = side == .forward ? (inner, page) : (page, inner)
    let hasRowToMatch = lastRow != nil || !earlier.ids.isEmpty
    if sign == .precedingRow, hasRowToMatch, !later.skippedPrecedingRow {
      guard continues(earlier, in: later) else { return nil }
    } else {
      guard leads(from: earlier, to: later),
        sign == .none || hasStoodStill(inner, page, toward: side, on: occasion, since: lastRemovalAt)
      else { return nil }
    }

    let place = { (id: ID) in
      timeline.place(of: id, inSegmentAt: side).flatMap {
        $0.standing == .landmark && !context.pins.contains(id) ? $0 : nil
      }
    }
    origin = inner.outermostID(toward: side) { place($0) != nil }
    if origin != lastRow {
      // The page's last row may have risen to the top since.
      let places = inner.ids.compactMap { id in place(id).map { (id: id, place: $0) } }
      origin = places.max { $1.place.isBeyond($0.place, toward: side) }?.id
    }
    // An empty page at the edge leads on from the rows before it.
    if !isEdgeAgain, origin == nil, !inner.ids.contains(where: timeline.rows.contains) { origin = lastRow }
    // A link to no row does not say on which side of the segment's rows the reply lies.
    if origin == nil, lastRow != nil { return nil }
    startsAtEdge = origin == lastRow
  }

  /// Whether `later` begins with the last row of `earlier`, after any pinned rows.
  private func continues(_ earlier: Outline, in later: Outline) -> Bool {
    guard let last = earlier.ids.last, let preceding = later.precedingID else { return false }
    // A pinned row would precede any page.
    guard !context.pins.contains(last) || leads(from: earlier, to: later) else { return false }
    return preceding == last || later.readIDs.drop(while: context.pins.contains).first == last
  }

  private func leads(from earlier: Outline, to later: Outline) -> Bool {
    // The first key of a cursor source names whatever rows come first, so it links nothing.
    let links = { (key: String?, page: Outline) in
      key == page.key && (sign != .none || key != context.firstKey)
    }
    // A key that skips to the newest rows has skipped none if it finds none.
    let onward = later.ids.isEmpty ? earlier.page.nextKey : earlier.adjacentKey(toward: .forward)
    let back = earlier.ids.isEmpty ? later.page.prevKey : later.adjacentKey(toward: .backward)
    return (links(onward, later) || links(back, earlier))
      && later.page.keyClosingGap(after: earlier.page) == nil
  }

  /// Whether nothing shows that rows slid between the requests for two pages whose keys count rows.
  private func hasStoodStill(
    _ inner: Outline, _ page: Outline, toward side: PageDirection, on occasion: SeamOccasion<Item, ID>,
    since lastRemovalAt: Date
  ) -> Bool {
    let isSameTotal = page.growth(since: inner.page.totalCount) ?? 0 == 0
    switch occasion {
    case .returning: return isSameTotal
    case .rereading(let earlier):
      // The same row ended the page before and after. That outweighs a total, which may be an estimate.
      let boundary = page.outermostID(toward: side.opposite)
      let key = page.key(toward: side.opposite)
      if boundary != nil, boundary == earlier.outermostID(toward: side.opposite), key == inner.key,
        key == earlier.key(toward: side.opposite)
      {
        return true
      }
    case .usual, .catchUp: break
    }
    // The clock has been set back, so the times cannot rule out a removal in between.
    if context.isInFuture(inner.requestedAt), !context.isInFuture(page.requestedAt) { return false }
    let (earlier, later) = side == .forward ? (inner.page, page.page) : (page.page, inner.page)
    if sign == .precedingRow, !later.droppedItems.mayFollow(earlier.droppedItems) { return false }
    let older = inner.requestedAt < page.requestedAt ? inner : page
    return isSameTotal && !older.page.hasLostItems && lastRemovalAt < older.requestedAt
      && (slidAt <= older.requestedAt || context.isInFuture(slidAt))
  }
}
