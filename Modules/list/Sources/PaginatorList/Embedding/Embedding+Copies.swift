import Foundation

/// How the copies inside a row reach their own tables: as values from its reply, or as edits.
extension Embedding {
  /// Comes after the row itself has been taken, so that in one reply a row counts for more than a copy of it.
  func takeCopies(in row: Item, as sighting: Sighting) {
    for link in links {
      var inner = sighting
      if recursiveLinks.contains(where: { $0.keyPath == link.keyPath }) { inner.depth += 1 }
      link.take(from: row, as: inner)
    }
  }

  func take(copy: Item, as sighting: Sighting) {
    guard let table, !table.isClosed else { return }
    let id = table.identify(copy)
    table.family.involve(table)
    table.noteCacheability(
      of: id, isCacheable: sighting.isCacheable, isFromPage: sighting.asOf > .distantPast)
    table.take(
      .init(item: copy, asOf: sighting.asOf, isInDoubt: sighting.isInDoubt), of: id,
      from: .holder(depth: sighting.depth))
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
  ///   - date: When the edit began, if it was pending. The items inside may have changed since.
  func editCopies(in row: Item, formerly former: Item? = nil, since date: Date = .distantFuture) {
    // All are found before any is made, since a row may hold a changed and an unchanged copy of one item.
    for edit in links.flatMap({ $0.edits(in: row, formerly: former, since: date) }) { edit() }
  }

  func edits(of copy: Item, formerly former: Item?, since date: Date) -> [() -> Void] {
    guard let table, !table.isClosed, !areSame(copy, former) else { return [] }
    let id = table.identify(copy)
    let inner = links.flatMap { $0.edits(in: copy, formerly: former, since: date) }
    let edit =
      if let former {
        update(of: id, to: copy, formerly: former, since: date, in: table)
      } else {
        replacement(of: id, by: copy, since: date, in: table)
      }
    return inner + [edit].compactMap { $0 }
  }

  /// For a copy that an update's closure has changed.
  private func update(
    of id: ID, to copy: Item, formerly former: Item, since date: Date, in table: ItemTable<Item, ID>
  ) -> (() -> Void)? {
    let known = table.values[id]?.version
    guard known?.isRemoved != true, !hasSameFields(copy, as: former) else { return nil }
    let value = keepingCopies(of: known?.item ?? copy, in: copy, formerly: former)
    // A value from after the update began may have it already, and a count would then have risen twice.
    let isInDoubt = known.map { $0.isInDoubt || $0.asOf > date } ?? true
    return { table.put(value, for: id, isInDoubt: isInDoubt) }
  }

  /// For a copy in a whole value, such as a push or the server's answer.
  private func replacement(of id: ID, by copy: Item, since date: Date, in table: ItemTable<Item, ID>) -> (
    () -> Void
  )? {
    guard let known = table.values[id] else {
      return { table.take(.init(item: copy, asOf: table.clock.now), of: id, from: .holder(depth: .max)) }
    }
    let value = table.withKnownFields(completing(copy, from: known.version.item) ?? copy)
    let isOvertaken = known.version.isRemoved || known.editedAt ?? .distantPast > date
    // The app may have taken the row from a snapshot, with this item's pending edits.
    let isKnown = [known.version.item, table.pending[id]?.shown].contains { hasSameFields(value, as: $0) }
    return isOvertaken || isKnown ? nil : { table.setValue(value, for: id) }
  }

  /// Most pages repeat the authors of earlier ones, whose rows must not be drawn again for that. So an item that is not
  /// `Equatable` is compared as JSON.
  func areSame(_ one: Item?, _ other: Item?) -> Bool {
    guard isEmbedded, let one, let other, !(one is any Equatable) else { return areKnownEqual(one, other) }
    return comparableForm(of: one).map { $0 == comparableForm(of: other) } ?? false
  }

  /// The items inside need only be the same ones. Their own values are their tables' affair.
  private func hasSameFields(_ item: Item, as other: Item?) -> Bool {
    guard let other, links.allSatisfy({ $0.hasSameIDs(in: item, and: other) }) else { return false }
    var item = item
    for link in links { link.copyItems(from: other, to: &item) }
    return areSame(item, other)
  }
}
