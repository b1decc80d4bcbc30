import Foundation

/// Knows which stored pages may hold an item, so that an edit need not read the others.
///
/// A page is written with a ``RowDigest``, which a listing gives back. Where it cannot, as for a store that lists
/// no metadata, a digest is remembered once an edit has read the page. Its methods run the app's code.
final class RowIndex<Item: Sendable>: Sendable {
  typealias Page = PaginatorPage<Item>
  typealias Identify = @Sendable (Item) -> Fingerprint

  private struct State {
    var identity: (author: RowDigest.Author, identify: Identify)?
    var learned: [PageID: (byteCount: Int, requestedAt: Date, digest: RowDigest)] = [:]
  }

  private let state = Locked(State())

  init() {
    guard Item.self is any Identifiable.Type else { return }
    let identify: Identify = {
      ($0 as? any Identifiable).map { Fingerprint(identifying: $0) } ?? Fingerprint(0)
    }
    state.withLock { $0.identity = (.identifiable, identify) }
  }

  /// The first list decides, so that a feed's digests are all of one kind.
  func identifyItems(by identify: @escaping Identify) {
    state.withLock { if $0.identity?.author != .list { $0.identity = (.list, identify) } }
  }

  /// The page as the store is to get it.
  func stamped(_ page: Page) -> Page {
    lastingDigest(of: page).map { digest in page.with { $0.metadata[RowDigest.metadataName] = digest.text } }
      ?? page
  }

  static func unstamped(_ page: Page) -> Page {
    page.metadata[RowDigest.metadataName] == nil
      ? page : page.with { $0.metadata[RowDigest.metadataName] = nil }
  }

  /// The digests of the pages that a store has listed. Those of any other pages are forgotten.
  func digests(of entries: [PageCacheEntry]) -> [RowDigest?] {
    state.withLock { state in
      let learned = state.learned
      state.learned = [:]
      return entries.map { entry in
        guard let known = learned[entry.id], known.byteCount == entry.byteCount,
          known.requestedAt == entry.requestedAt
        else { return Self.listedDigest(of: entry) }
        state.learned[entry.id] = known
        return known.digest
      }
    }
  }

  /// Takes note of a page that an edit has read and left alone. Returns whether writing it again would
  /// spare later launches that read.
  func learn(_ page: Page, listedAs entry: PageCacheEntry, identify: Identify) -> Bool {
    if entry.metadata != nil, let digest = lastingDigest(of: page) {
      return digest.codes != Self.listedDigest(of: entry)?.codes
    }
    let digest = RowDigest(author: .edit, codes: page.content.map { identify($0).code })
    state.withLock { $0.learned[entry.id] = (entry.byteCount, entry.requestedAt, digest) }
    return false
  }

  func forget(_ id: PageID) { state.withLock { $0.learned[id] = nil } }

  private func lastingDigest(of page: Page) -> RowDigest? {
    guard let (author, identify) = state.withLock({ $0.identity }) else { return nil }
    let fingerprints = page.content.map(identify)
    return fingerprints.allSatisfy(\.isLasting)
      ? RowDigest(author: author, codes: fingerprints.map(\.code)) : nil
  }

  private static func listedDigest(of entry: PageCacheEntry) -> RowDigest? {
    entry.metadata?[RowDigest.metadataName].flatMap(RowDigest.init)
  }
}
