import Foundation

extension SharedItems {
  /// One committed edit, as a store gets it. It is `Codable` if the item and its ID are.
  public struct Record: Sendable {
    let id: ID
    private(set) var item: Item?
    /// The ID of the item that took this one's place.
    let successor: ID?
    private(set) var isInDoubt: Bool
    /// Seconds since 2001, which no encoder's date strategy can round.
    private let edited: TimeInterval
    private var asOf: TimeInterval

    init(id: ID, _ version: ItemVersion<Item>, editedAt: Date, successor: ID? = nil) {
      (self.id, item, self.successor, isInDoubt) = (id, version.item, successor, version.isInDoubt)
      (edited, asOf) = (editedAt.timeIntervalSinceReferenceDate, version.asOf.timeIntervalSinceReferenceDate)
    }

    var editedAt: Date { Date(timeIntervalSinceReferenceDate: edited) }

    /// The edit's value, or a later one from the server.
    var version: ItemVersion<Item> {
      get { ItemVersion(item: item, asOf: Date(timeIntervalSinceReferenceDate: asOf), isInDoubt: isInDoubt) }
      set {
        (item, asOf, isInDoubt) = (
          newValue.item, newValue.asOf.timeIntervalSinceReferenceDate, newValue.isInDoubt
        )
      }
    }
  }
}

extension SharedItems.Record: Encodable where Item: Encodable, ID: Encodable {}
extension SharedItems.Record: Decodable where Item: Decodable, ID: Decodable {}
