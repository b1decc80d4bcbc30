import Foundation
import PaginatorAsync

/// The pages that a timeline held, as the positions of version 1.1 name them. Apps have saved this form.
struct SavedPages: Hashable, Sendable, Codable {
  struct Page: Hashable, Sendable, Codable {
    let key: String
    /// The key under which a copy of this very reply was kept. It has the reply's time, which tells it from a
    /// later one.
    let stamp: String
    /// The key of an earlier copy with the same rows.
    let copyKey: String?

    func isStamp(of date: Date) -> Bool {
      stamp.contains("/\(String(date.timeIntervalSinceReferenceDate.bitPattern, radix: 16))/")
    }
  }

  /// In the feed's order.
  let pages: [Page]
  let trails: Sides<[DroppedPage]>
  /// Whether these are the timeline. If not, they only stand in for a first page whose key has been taken.
  let isWhole: Bool
  /// Nil if the latest rows were never loaded.
  let hasLatestAtEnd: Bool?
}

extension PaginatorPage {
  /// For a page's copy: the page's own key.
  var copiedKey: String? { metadata["paginator.copyOf"] }

  /// The page of which this is a copy, or else this one.
  var original: PaginatorPage { copiedKey.map { key in with { $0.key = key } } ?? self }
}
