/// Gives each page of a cursor that repeats a key of its own, by a tag made from the rows before it.
/// The same rows give the same key again, so a cursor that has stopped advancing is still a cycle.
enum RepeatedCursor {
  private static let prefix = "again:"

  static func untagged(_ key: String) -> String {
    guard key.utf8.starts(with: prefix.utf8) else { return key }
    return String(
      decoding: key.utf8.dropFirst(prefix.utf8.count).drop { $0 != UInt8(ascii: ":") }.dropFirst(),
      as: UTF8.self)
  }

  static func tag<Item>(_ values: inout PageValues<Item>, askedAs key: String) throws(PaginatorError) {
    // Empty pages must differ too. A walk limits how many of them it follows.
    let rows = values.content.isEmpty ? key : values.content.map(RowPrint.identity).joined(separator: "\n")
    let tag = prefix + String(RowPrint.digest(rows), radix: 36) + ":"
    guard !key.utf8.starts(with: tag.utf8) else {
      throw PaginatorError(.keyCycle, reason: "the cursor gave the same rows again")
    }
    (values.key, values.isCacheable) = (key, false)
    (values.prevKey, values.nextKey) = (values.prevKey.map { tag + $0 }, values.nextKey.map { tag + $0 })
  }
}
