import Foundation

/// How the copies inside a row reach their own tables: as values from its reply, or as edits.
extension Embedding {
  func takeCopies(in row: Item, as sighting: Sighting) {
    for link in links { link.take(from: row, as: sighting.deeper) }
  }

  func take(copy: Item, as sighting: Sighting) {
    guard let table, !table.isClosed else { return }
    let id = table.identify(copy)
    table.family.involve(table)
    table.noteCacheability(
      of: id, isCacheable: sighting.isCacheable, isFromPage: sighting.asOf > .distantPast)
    table.take(.init(item: copy, asOf: sighting.asOf, isInDoubt: sighting.isInDoubt), of: id, from: .holder)
    takeCopies(in: copy, as: sighting)
  }

  /// A server cuts nesting off somewhere, so a quoted post that quotes nothing says nothing of its own quote.
  func completing(_ copy: Item?, from other: Item?) -> Item? {
    guard var item = copy, let other else { return copy }
    for link in recursiveLinks where link.isEmpty(in: item) { link.copyItems(from: other, to: &item) }
    return item
  }

  /// What is kept of an update, which began from `former`: `base` with the newest values inside it. Where it holds the same
  /// items still, it keeps its old copies, or each update would nest it deeper.
  func keepingCopies(of base: Item, in updated: Item, formerly former: Item) -> Item {
    var item = updated
    for link in links where link.hasSameIDs(in: updated, and: former) {
      link.copyItems(from: base, to: &item)
    }
    return item
  }

  /// Makes the edits that a row's new value has made of the items inside it.
  ///
  /// - Parameters:
  ///   - row: The new value.
  ///   - former: The value that an update began from, if there was one.
  ///   - date: When the new value was asked for. An item that has been edited since is left alone.
  func editCopies(in row: Item, formerly former: Item? = nil, since date: Date = .distantFuture) {
    // All are found before any is made, since a row may hold a changed and an unchanged copy of one item.
    for edit in links.flatMap({ $0.edits(in: row, formerly: former, since: date) }) { edit() }
  }

  func edits(of copy: Item, formerly former: Item?, since date: Date) -> [() -> Void] {
    guard let table, !table.isClosed, !areSame(copy, former) else { return [] }
    let id = table.identify(copy)
    let inner = links.flatMap { $0.edits(in: copy, formerly: former, since: date) }
    guard let known = table.values[id] else {
      return inner + [{ table.take(.init(item: copy, asOf: table.clock.now), of: id, from: .holder) }]
    }
    let base = known.version.item ?? copy
    let value =
      former.map { keepingCopies(of: base, in: copy, formerly: $0) } ?? completing(copy, from: base) ?? copy
    let isOvertaken = known.version.isRemoved || known.editedAt ?? .distantPast > date
    // The app may have taken the row from a snapshot, with this item's pending edits.
    let isKnown = [known.version.item, table.pending[id]?.shown].contains { hasSameFields(value, as: $0) }
    return isOvertaken || isKnown ? inner : inner + [{ table.setValue(value, for: id) }]
  }

  /// Most pages repeat the authors of earlier ones, whose rows must not be drawn again for that. So an item that is not
  /// `Equatable` is compared as JSON.
  func areSame(_ one: Item?, _ other: Item?) -> Bool {
    guard isEmbedded, let one, let other, !(one is any Equatable) else { return areKnownEqual(one, other) }
    return sortedJSON(of: one).map { $0 == sortedJSON(of: other) } ?? false
  }

  /// The items inside need only be the same ones. Their own values are their tables' affair.
  private func hasSameFields(_ item: Item, as other: Item?) -> Bool {
    guard let other, links.allSatisfy({ $0.hasSameIDs(in: item, and: other) }) else { return false }
    var item = item
    for link in links { link.copyItems(from: other, to: &item) }
    return areSame(item, other)
  }
}
