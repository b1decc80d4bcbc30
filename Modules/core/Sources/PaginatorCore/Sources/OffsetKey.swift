/// The key of an offset page: `40` for the rows from 40 on, or `10..<30` for exactly those rows.
///
/// The second form leads backward wherever a plain offset could leave a hole or an overlap.
struct OffsetKey: CustomStringConvertible {
  /// Where an offset page's first row stands. It survives edits, unlike the count of its rows.
  static let metadataName = "paginator.offset"

  var start: Int
  var end: Int?

  init(start: Int, end: Int? = nil) {
    self.start = start
    self.end = end
  }

  init?(_ text: String, pageSize: Int) {
    let parts = text.split(separator: "..<", omittingEmptySubsequences: false)
    let bounds = parts.compactMap { Int(position: $0) }
    guard bounds.count == parts.count, let start = bounds.first else { return nil }
    guard bounds.count == 1 || (bounds.count == 2 && (1...max(pageSize, 1)).contains(bounds[1] - start))
    else {
      return nil
    }
    self.init(start: start, end: bounds.dropFirst().first)
  }

  var description: String { end.map { "\(start)..<\($0)" } ?? "\(start)" }
}

extension PaginatorPage {
  /// Where `previous`, fetched by this page's `prevKey`, came up short of this page: the key of a page that
  /// starts at the same row and reaches all the way. Nil if there is no gap.
  ///
  /// `fetchAround`, the async sequences and lists do this themselves. A hand-written backward walk needs it
  /// only if an offset server's cap varies from call to call.
  public func keyClosingGap(after previous: PaginatorPage) -> String? {
    guard let end = offset, let start = previous.offset, previous.key == "\(start)",
      let reached = previous.nextKey.flatMap({ Int(position: $0) }), reached < end
    else { return nil }
    return OffsetKey(start: start, end: end).description
  }

  /// Where the first row of an offset page stood.
  @_spi(Siblings) public var offset: Int? { metadata[OffsetKey.metadataName].flatMap { Int(position: $0) } }
}
