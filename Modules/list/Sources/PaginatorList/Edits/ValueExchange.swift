/// Compares values from elsewhere with those of a timeline's rows.
struct ValueExchange<Item: Sendable, ID: Hashable & Sendable> {
  typealias Values = [(id: ID, version: ItemVersion<Item>)]

  /// The values that the timeline is to take.
  private(set) var taken: Values = []
  /// Its own that are newer.
  private(set) var returned: Values = []

  init(of values: Values, with timeline: Timeline<Item, ID>, context: ListContext<Item, ID>) {
    for (id, version) in values {
      guard let own = timeline.rows[id]?.value, own.asOf != version.asOf else { continue }
      if context.isNewer(version.asOf, than: own.asOf) {
        taken.append((id, version))
      } else {
        returned.append((id, own))
      }
    }
  }
}
