/// Sorted sources as one sorted feed, read forward. Their keys may be of any kinds.
///
/// No item is given before every source has shown that it has none which comes earlier. A key says where each source
/// stands, so it can be saved, and used with the same sources in a later launch.
///
/// - A page is as slow as the slowest source that it needs, and expires with the first of their pages.
///   `totalCount` is the sum, if every source gives one.
/// - A row that is far too new brings the rows before it forward, and one that is far too old at the end of a
///   page holds back its source. A source that is sorted the other way fails with `invalidPage`.
/// - Two rows with one ID are the same row if they tie and their `String` fields agree up to any `?`. IDs are
///   compared 20,000 rows at a time, and not with pages from a store.
/// - If rows have come or gone since a key was saved, its place is found by the rows beside it, within ten
///   pages. If those are all gone, rows can come twice and a misdated one can be missed, or the key is
///   `invalidKey`. An item that is not `Identifiable` and has changed counts as gone.
/// - If the sources' keys add up to more than 8 KiB, a key works for 256 pages, and not after a relaunch.
public struct MergedDataSource<Item: Sendable>: PaginatorDataSource {
  /// The empty key.
  public let firstKey = ""
  /// No promises about the keys.
  public private(set) var keyTraits = PageKeyTraits()
  private let inputs: MergeInputs<Item>
  private let memory = MergeMemory<Item>()

  /// Creates a merged source. Of items that tie, those of the earlier source come first.
  ///
  /// - Parameters:
  ///   - sources: Each must be in that order already, but for a few pinned or misdated rows. Under a list, two that use
  ///     one ID for different rows fail with `invalidPage`.
  ///   - areInOrder: Whether the first item comes strictly before the second, as for `sorted(by:)`.
  ///   - onFailure: What becomes of a page when one source fails.
  public init(
    _ sources: [any PaginatorDataSource<Item>], by areInOrder: @escaping @Sendable (Item, Item) -> Bool,
    onFailure: MergeFailurePolicy = .failPage
  ) {
    inputs = MergeInputs(sources: sources, areInOrder: areInOrder, onFailure: onFailure)
    keyTraits.feed = FeedIdentity(joining: sources.map(\.keyTraits.feed))
  }

  /// Loads one page, asking the sources in parallel for what it lacks.
  public func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    if let problem = request.problem ?? inputs.problem { return .failing(completion, with: problem) }
    var start: Merge<Item>
    do throws(PaginatorError) {
      start =
        if let leftover = memory.merge(leftAt: request) { leftover } else {
          try Merge(inputs, at: memory.key(for: request), for: request)
        }
    } catch {
      return .failing(completion, with: error)
    }
    start.ids = memory.ids(before: request)
    let calls = MergeCalls(inputs: inputs, request: request, memory: memory)
    return repeatedly(from: start, completion: completion) { merge, next in
      calls.make(merge.reads) { replies in
        var merge = merge
        next(
          Result {
            for (read, reply) in replies { try merge.receive(reply, from: read.source, for: request) }
            guard try merge.takeItems(for: request) else { return .again(merge) }
            let nextKey = merge.key.map(memory.text)
            let page = merge.takePage(for: request, nextKey: nextKey)
            memory.finish(request, leaving: merge, at: nextKey)
            return .done(page)
          })
      }
    }
  }
}

/// What a merge is made of.
struct MergeInputs<Item: Sendable>: Sendable {
  let sources: [any PaginatorDataSource<Item>]
  let areInOrder: @Sendable (Item, Item) -> Bool
  let onFailure: MergeFailurePolicy

  var problem: PaginatorError? {
    sources.firstIndex { $0.keyTraits.skipsToNewest == .forward }.map {
      PaginatorError(
        .invalidConfig, reason: "the source at index \($0) skips rows going forward, so it cannot be merged")
    }
  }
}
