/// Tells a source's stored pages from those of another source that has used the same store. It keeps only hashes.
@_spi(Siblings) public struct FeedIdentity: Hashable, Sendable {
  let feed: UInt64
  /// So few bits that they give no way to guess a password.
  let credentials: UInt16
  let model: String

  /// Creates an identity.
  ///
  /// - Parameters:
  ///   - feed: Whatever decides which rows the pages hold.
  ///   - credentials: What may change while the feed stays the same, or may mean another account.
  ///   - model: The type that replies are decoded as.
  public init(feed: String, credentials: String, model: Any.Type) {
    self.feed = RowPrint.digest(feed)
    self.credentials = UInt16(truncatingIfNeeded: RowPrint.digest(credentials))
    self.model = Self.name(of: model)
  }

  /// That of a feed made from others. Nil if none of them has one.
  init?(joining parts: [FeedIdentity?]) {
    guard parts.contains(where: { $0 != nil }) else { return nil }
    feed = RowPrint.digest(parts.map { "\($0?.feed ?? 0)" }.joined(separator: " "))
    credentials = parts.reduce(0) { $0 &* 31 &+ ($1?.credentials ?? 0) }
    model = parts.map { $0?.model ?? "" }.joined(separator: " ")
  }

  /// A hash that is the same in every launch.
  public static func digest(_ text: String) -> UInt64 { RowPrint.digest(text) }

  /// Without the address that a private type's name holds, which differs from launch to launch.
  public static func name(of type: Any.Type) -> String {
    String(reflecting: type).split(separator: ".").filter { !$0.hasPrefix("(") }.joined(separator: ".")
  }
}
