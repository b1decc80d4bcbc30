import Foundation

/// What a page carries beside its items, such as a search's facets. It is JSON in the page's metadata, so a
/// store need not know of it.
@_spi(Siblings) public struct PageExtra: Hashable, Sendable {
  private static let name = "paginator.extra"
  private static let problemName = "paginator.extraProblem"

  private let json: String

  /// The extra of the page with that metadata, if it has one.
  public init?(in metadata: [String: String]) {
    guard let json = metadata[Self.name] else { return nil }
    self.json = json
  }

  /// Nil if it is no such value.
  public func value<Value: Decodable>(_ type: Value.Type) -> Value? {
    try? JSONDecoder().decode(type, from: Data(json.utf8))
  }

  /// A slice cannot throw, so one whose extra cannot be encoded says why, and its page is then refused.
  static func metadata(for value: some Encodable) -> [String: String] {
    do {
      return [name: String(decoding: try JSONEncoder().encode(value), as: UTF8.self)]
    } catch {
      return [problemName: "its extra cannot be encoded: \(error)"]
    }
  }

  /// Only what has to do with an extra.
  static func part(of metadata: [String: String]) -> [String: String] {
    metadata.filter { $0.key.hasPrefix(name) }
  }

  static func problem(in metadata: [String: String]) -> String? { metadata[problemName] }
}

extension PageSlice {
  /// Creates a slice with a value beside its rows, such as a search's facets. A list's snapshot gives it back.
  public init(
    _ items: [Item], totalCount: Int? = nil, totalPages: Int? = nil, hasMore: Bool? = nil,
    extra: (some Codable)?
  ) {
    self.init(items, totalCount: totalCount, totalPages: totalPages, hasMore: hasMore)
    if let extra { caching.metadata = PageExtra.metadata(for: extra) }
  }
}

extension CursorSlice {
  /// Creates a slice with a value beside its rows, such as a search's facets. A list's snapshot gives it back.
  public init(
    _ items: [Item], previous: String? = nil, next: String? = nil, hasMore: Bool? = nil,
    totalCount: Int? = nil,
    extra: (some Codable)?
  ) {
    self.init(items, previous: previous, next: next, hasMore: hasMore, totalCount: totalCount)
    if let extra { caching.metadata = PageExtra.metadata(for: extra) }
  }
}

extension PaginatorPage {
  /// The `extra` of the slice that it was made from. Nil if that had none, or none of this type.
  public func extra<Value: Decodable>(_ type: Value.Type) -> Value? { PageExtra(in: metadata)?.value(type) }
}
