import Foundation

/// One property of an item that holds other items, such as a post's author. It hides their type from the holder's table.
protocol ItemLink<Holder> {
  associatedtype Holder

  var keyPath: AnyKeyPath { get }
  var target: (any AnyEmbedding)? { get }

  func isEmpty(in holder: Holder) -> Bool
  func hasSameIDs(in one: Holder, and other: Holder) -> Bool
  func copyItems(from source: Holder, to holder: inout Holder)

  // Each of these does for every held item what ``Embedding`` says.

  func resolve(in holder: inout Holder, exceptThoseIn other: Holder?, _ walk: inout EmbeddingWalk)
  func take(from holder: Holder, as sighting: Sighting)
  func edits(in holder: Holder, formerly former: Holder?, since date: Date) -> [() -> Void]
}

/// A link to a value, an optional or an array, each read as an array.
struct KeyPathLink<Holder, Item: Sendable, ID: Hashable & Sendable>: ItemLink {
  let keyPath: AnyKeyPath
  let read: (Holder) -> [Item]
  let write: (inout Holder, [Item]) -> Void
  /// Weak, since links can form a ring.
  weak var embedding: Embedding<Item, ID>?
  let identify: (Item) -> ID

  var target: (any AnyEmbedding)? { embedding }

  func isEmpty(in holder: Holder) -> Bool { read(holder).isEmpty }

  func hasSameIDs(in one: Holder, and other: Holder) -> Bool {
    read(one).elementsEqual(read(other)) { identify($0) == identify($1) }
  }

  func copyItems(from source: Holder, to holder: inout Holder) { write(&holder, read(source)) }

  func resolve(in holder: inout Holder, exceptThoseIn other: Holder?, _ walk: inout EmbeddingWalk) {
    let copies = read(holder)
    guard let embedding, !copies.isEmpty else { return }
    let done = other.map { Set(read($0).map(identify)) }
    write(
      &holder,
      copies.compactMap { done?.contains(identify($0)) == true ? $0 : embedding.resolve(copy: $0, &walk) })
  }

  func take(from holder: Holder, as sighting: Sighting) {
    for copy in read(holder) { embedding?.take(copy: copy, as: sighting) }
  }

  func edits(in holder: Holder, formerly former: Holder?, since date: Date) -> [() -> Void] {
    let formerCopies = Dictionary((former.map(read) ?? []).map { (identify($0), $0) }) { first, _ in first }
    return read(holder).flatMap { copy in
      embedding?.edits(of: copy, formerly: formerCopies[identify(copy)], since: date) ?? []
    }
  }
}
