/// Compares values from elsewhere with those of a list's rows.
struct ValueExchange<Item: Sendable, ID: Hashable & Sendable> {
  typealias Values = [(id: ID, version: ItemVersion<Item>)]

  /// The values that the list is to take.
  private(set) var taken: Values = []
  /// Its own that are newer.
  private(set) var returned: Values = []

  init(of values: Values, with content: ListContent<Item, ID>, context: ListContext<Item, ID>) {
    for (id, version) in values {
      guard let own = content.row(id)?.value, own.asOf != version.asOf else { continue }
      if context.isNewer(version.asOf, than: own.asOf) {
        taken.append((id, version))
      } else {
        returned.append((id, own))
      }
    }
  }
}
