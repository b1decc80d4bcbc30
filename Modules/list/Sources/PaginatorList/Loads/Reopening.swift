import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Builds a saved timeline again from the caches, page by page. Where a later reply has taken a page's key, it
/// reads that page's copy. A page that is gone leaves a gap, since ``SeamRule`` judges each seam anew.
struct Reopening<Item: Sendable, ID: Hashable & Sendable> {
  typealias Reply = Run<Item, ID>.Page

  private enum Stage {
    case askingForPage
    case askingForCopy(later: Reply?)
  }

  private let saved: SavedPages
  private var index = 0
  /// The indices of the first and last pages that were found.
  private var found: ClosedRange<Int>?
  private var stage = Stage.askingForPage

  init(_ saved: SavedPages) { self.saved = saved }

  func begin() -> LoadStep<Void> {
    saved.pages.indices.contains(index) ? .fetch(saved.pages[index].key, .cacheOnly) : .finish(())
  }

  mutating func receive(_ reply: Reply?, into draft: inout Timeline<Item, ID>, rule: SeamRule<Item, ID>)
    -> LoadStep<Void>
  {
    let (page, context) = (saved.pages[index], rule.context)
    let copyKey = page.copyKey ?? page.stamp
    switch (stage, reply) {
    case (.askingForPage, let reply?) where reply.outline.page.copyKey == page.stamp:
      add(reply, on: .returning, to: &draft, rule)
    case (.askingForPage, _):
      stage = .askingForCopy(later: reply)
      return .fetch(copyKey, .cacheOnly)
    case (.askingForCopy, let copy?):
      add(copy, on: .returning, to: &draft, rule)
      if let number = draft.pages.number(at: .forward) {
        draft.changePages { $0.noteCopy(of: number, key: copyKey) }
      }
    case (.askingForCopy(let later), nil):
      if let later, !context.keyMoves(page.key) { add(later, on: .usual, to: &draft, rule) }
    }
    (index, stage) = (index + 1, .askingForPage)
    guard index == saved.pages.count else { return begin() }
    if saved.hasLatestAtEnd == false, draft.pages.hasGaps {
      draft.noteSlide(shownBy: draft.pages.outline(at: .backward))
    }
    let trails = trails(of: draft)
    draft.changePages { pages in
      pages.setTrails(trails, firstKey: context.traits.isPositional ? nil : context.firstKey)
      if let isAtEnd = saved.hasLatestAtEnd { pages.noteLatestPage(at: isAtEnd ? .forward : .backward) }
    }
    return .finish(())
  }

  /// Missing pages at an end count as dropped, since a one-way source has no other way to them.
  private func trails(of draft: Timeline<Item, ID>) -> Sides<[TrailStop]> {
    var trails = saved.trails
    guard let found else { return trails }
    let missing = Sides(
      backward: Array(saved.pages[..<found.lowerBound]),
      forward: saved.pages[(found.upperBound + 1)...].reversed())
    for side in PageDirection.both {
      trails[side] += missing[side].map { TrailStop(key: $0.key, isOnlyWay: !draft.pages.leads[side]) }
    }
    return trails
  }

  private mutating func add(
    _ reply: Reply, on occasion: SeamOccasion<Item, ID>, to draft: inout Timeline<Item, ID>,
    _ rule: SeamRule<Item, ID>
  ) {
    found = (found?.lowerBound ?? index)...index
    let gap = draft.isLoaded ? saved.pages[index].followsGapInOrder : nil
    var reply = reply
    // The newer page took these rows across the gap.
    if gap != nil { reply.rows.removeAll { draft.rows[$0.id]?.asOf ?? .distantPast > $0.asOf } }
    var seam = rule.judge(Run(pages: [reply]), against: draft, toward: .forward, on: occasion)
    if gap != nil { seam.detach() }
    draft.splice(seam, context: rule.context)
    if let gap {
      draft.changePages { pages in pages.changeGap(pages.segments.gaps.last?.id) { $0.isInOrder = gap } }
    }
  }
}
