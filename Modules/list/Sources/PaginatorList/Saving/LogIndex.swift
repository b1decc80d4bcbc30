import Foundation
import PaginatorAsync

/// The root record of an ``EditLog``, which names its shelves. docs/store-format.md specifies it.
struct LogIndex {
  /// What is known of a shelf without reading it.
  struct Label {
    /// How often the shelf has been written. One that has a lower number has lost an edit.
    var version = 0
    /// Nil if it may hold any edit.
    var hints: [EditHint]?

    var text: String { "\(version) " + EditHint.text(of: hints ?? [.everyPage]) }

    /// `wanted` is sorted.
    func mayHold(_ wanted: [EditHint]) -> Bool {
      hints?.contains { hint in
        let index = wanted.firstIndex(afterAll: { $0 < hint })
        return hint == .everyPage || index < wanted.count && wanted[index] == hint
      } ?? true
    }
  }

  var labels: [String: Label] = [:]
  /// Pages from before this date may lack an edit that the log no longer has.
  var forgottenUntil = Date.distantPast
  /// The table's time when it was written. A later launch goes on from there, whatever its clock says.
  var writtenAt = Date.distantPast
  /// Up to this time, the table's dates have been ahead of the wall clock, by which pages are dated.
  var aheadUntil = Date.distantPast
  /// False for one of version 1, which may have left some out.
  private(set) var namesEveryShelf = true

  var metadata: [String: String] {
    var metadata = labels.mapValues(\.text)
    metadata["forgottenUntil"] = "\(forgottenUntil.timeIntervalSinceReferenceDate)"
    metadata["writtenAt"] = "\(writtenAt.timeIntervalSinceReferenceDate)"
    metadata["aheadUntil"] = "\(aheadUntil.timeIntervalSinceReferenceDate)"
    return metadata
  }

  static func newShelfKey() -> String { shelfPrefix + String(UInt64.random(in: 0 ... .max), radix: 36) }

  static func isShelf(_ key: String) -> Bool { key.utf8.starts(with: shelfPrefix.utf8) }

  private static let shelfPrefix = PageID.rootRecord.key + "/"
}

extension LogIndex {
  /// Nil if the record is damaged.
  init?<Stored>(_ root: PaginatorPage<Stored>) {
    guard let date = root.date(named: "forgottenUntil"), date.timeIntervalSinceReferenceDate.isFinite else {
      return nil
    }
    forgottenUntil = date
    writtenAt = max(root.date(named: "writtenAt") ?? date, date)
    // The store's pages have been marked stale since, perhaps for want of an edit that could not be saved.
    if root.isStale { forgottenUntil = writtenAt }
    aheadUntil = root.date(named: "aheadUntil") ?? .distantPast
    // Version 1 gave only the keys. Its shelves are otherwise the same, and get labels once they have been read.
    namesEveryShelf = root.metadata["shelves"] == nil
    for key in root.metadata["shelves"]?.split(separator: " ") ?? [] { labels[String(key)] = Label() }
    for (key, text) in root.metadata where Self.isShelf(key) {
      let version = text.prefix { $0 != " " }
      labels[key] = Label(
        version: Int(version) ?? 0, hints: EditHint.hints(in: text[version.endIndex...].dropFirst()))
    }
  }
}
