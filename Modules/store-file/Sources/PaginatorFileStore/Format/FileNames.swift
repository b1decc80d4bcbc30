import Foundation
import PaginatorCore

/// The names of the directory's files. Only what has one of these names is ever deleted.
///
/// Names are hashes, so any scope or key is safe on any file system and shows in no listing.
enum FileNames {
  static let usage = ".paginator-usage"
  static let staleMark = ".paginator-stale"
  private static let temporaryPrefix = ".paginator-temporary-"

  static func folder(for scope: [String]) -> String { hash(scope) + ".pages" }
  static func page(_ id: PageID) -> String { hash([id.key, "\(id.pageSize)"]) + ".page" }
  static func temporary() -> String { "\(temporaryPrefix)\(getpid())-\(UInt64.random(in: 0 ... .max))" }

  static func isFolder(_ name: String) -> Bool { isHash(name, endingIn: ".pages") }
  static func isPage(_ name: String) -> Bool { isHash(name, endingIn: ".page") }

  /// The process that made a temporary file, or nil if the name is not a temporary file's.
  static func writer(ofTemporary name: String) -> pid_t? {
    guard name.hasPrefix(temporaryPrefix) else { return nil }
    let parts = name.dropFirst(temporaryPrefix.count).split(separator: "-")
    return parts.count == 2 && UInt64(parts[1]) != nil ? pid_t(parts[0]) : nil
  }

  /// 64-bit FNV-1a over each text's length and bytes.
  private static func hash(_ texts: [String]) -> String {
    var writer = ByteWriter()
    for text in texts { writer.write(text) }
    let value = writer.bytes.reduce(0xcbf2_9ce4_8422_2325 as UInt64) { ($0 ^ UInt64($1)) &* 0x100_0000_01b3 }
    let digits = String(value, radix: 16)
    return String(repeating: "0", count: 16 - digits.count) + digits
  }

  private static func isHash(_ name: String, endingIn suffix: String) -> Bool {
    name.utf8.dropFirst(16).elementsEqual(suffix.utf8)
      && name.utf8.prefix(16).allSatisfy("0123456789abcdef".utf8.contains)
  }
}
