import Foundation
@_spi(Siblings) import PaginatorCore

/// Which page a file holds, and how to read it.
struct PageIdentity: Equatable {
  var scope: [String]
  var id: PageID
  var codec: String
  var schemaVersion: Int

  /// Why a file with this identity is no use to a reader who wants `wanted`.
  func mismatch(with wanted: Self) -> FileStoreError? {
    if scope != wanted.scope || id != wanted.id { return FileStoreError("a page file holds another page") }
    if codec != wanted.codec {
      return FileStoreError("a page was written by another codec than \(wanted.codec)")
    }
    guard schemaVersion != wanted.schemaVersion else { return nil }
    return FileStoreError("a page has schema version \(schemaVersion), not \(wanted.schemaVersion)")
  }
}

/// Everything about a page but its items.
struct PageHeader {
  var identity: PageIdentity
  /// The scope's stale mark when the page was written. The page is stale once the scope has another.
  var staleMark: UInt64 = 0
  /// Whether the first of the body's items is the page's `precedingItem`.
  var hasPrecedingItem: Bool
  var values: PageValues<Never>

  init<Item>(_ values: PageValues<Item>, identity: PageIdentity) {
    self.identity = identity
    hasPrecedingItem = values.precedingItem != nil
    self.values = values.replacingContent([])
  }

  func values<Item>(items: [Item]) throws -> PageValues<Item> {
    guard hasPrecedingItem else { return values.replacingContent(items) }
    guard let first = items.first else { throw FileStoreError.damaged("an item is missing") }
    var whole = values.replacingContent(Array(items.dropFirst()))
    whole.precedingItem = first
    return whole
  }
}

/// The fields in the order of format 1.
extension PageHeader {
  func write(to writer: inout ByteWriter) {
    writer.write(identity.codec)
    writer.write(Int64(identity.schemaVersion))
    writer.write(length: identity.scope.count)
    for component in identity.scope { writer.write(component) }
    writer.write(identity.id.key)
    writer.write(Int64(identity.id.pageSize))
    writer.write(staleMark)
    writer.write(UInt8((values.isStale ? 1 : 0) | (hasPrecedingItem ? 2 : 0)))
    writer.write(values.requestedAt)
    writer.write(optional: values.expirationTime) { $0.write($1) }
    writer.write(values.key)
    writer.write(optional: values.prevKey) { $0.write($1) }
    writer.write(optional: values.nextKey) { $0.write($1) }
    writer.write(optional: values.totalCount) { $0.write(Int64($1)) }
    writer.write(length: values.metadata.count)
    for (name, value) in values.metadata.sorted(by: <) {
      writer.write(name)
      writer.write(value)
    }
  }

  init(from reader: inout ByteReader) throws {
    let (codec, schemaVersion) = (try reader.text(), try reader.number())
    let scope = try reader.list { try $0.text() }
    let id = PageID(key: try reader.text(), pageSize: try reader.number())
    identity = PageIdentity(scope: scope, id: id, codec: codec, schemaVersion: schemaVersion)
    staleMark = try reader.integer(UInt64.self)
    let flags = try reader.integer(UInt8.self)
    hasPrecedingItem = flags & 2 != 0
    values = PageValues(content: [], key: "")
    values.isStale = flags & 1 != 0
    values.requestedAt = try reader.date()
    values.expirationTime = try reader.optional { try $0.date() }
    values.key = try reader.text()
    values.prevKey = try reader.optional { try $0.text() }
    values.nextKey = try reader.optional { try $0.text() }
    values.totalCount = try reader.optional { try $0.number() }
    values.metadata = Dictionary(try reader.list { (try $0.text(), try $0.text()) }) { $1 }
  }
}
