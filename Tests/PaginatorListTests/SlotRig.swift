import PaginatorList
import PaginatorTesting
import TestSupport

/// The ways in which a table can be paged by index.
enum Indexing: CaseIterable {
  case offsets, checkedOffsets, pageNumbers, cappedOffsets, cappedPageNumbers

  /// Rows 0 to 999, and their source.
  func table() -> (rows: FakePageServer<Post>, source: any PaginatorDataSource<Post>) {
    let isCapped = self == .cappedOffsets || self == .cappedPageNumbers
    let rows = FakePageServer((0..<1000).map { Post(id: $0) }, maxPageSize: isCapped ? 7 : .max)
    let isNumbered = self == .pageNumbers || self == .cappedPageNumbers
    return (
      rows, isNumbered ? rows.pageNumberSource() : rows.offsetSource(checksOverlap: self == .checkedOffsets)
    )
  }
}

/// A started list with placeholders, in pages of 10.
func slotted(_ source: some PaginatorDataSource<Post>, configure: (inout PagedListConfig) -> Void = { _ in })
  -> ListRig
{
  let rig = ListRig(source, size: 10) { config, _ in
    config.showsPlaceholders = true
    configure(&config)
  }
  rig.run(.start)
  return rig
}

/// Rows 0 to 999 with placeholders, and slots 495 to 504 in view.
func slottedTable(_ indexing: Indexing = .offsets, configure: (inout PagedListConfig) -> Void = { _ in })
  -> (rows: FakePageServer<Post>, rig: ListRig)
{
  let (rows, source) = indexing.table()
  let rig = slotted(source, configure: configure)
  rig.show(495..<505)
  return (rows, rig)
}

/// A row for each index below `count`, with whatever total `total` gives.
func countedSource(_ count: Int, total: @escaping @Sendable () -> Int?) -> OffsetDataSource<Post> {
  OffsetDataSource { offset, limit, _, completion in
    let ids = (0..<count).dropFirst(offset).prefix(limit)
    completion(
      .success(PageSlice(ids.map { Post(id: $0) }, totalCount: total(), hasMore: offset + limit < count)))
    return .finished
  }
}

extension ListRig {
  func show(_ slots: Range<Int>) {
    for slot in slots { list.slotAppeared(slot) }
    clock.settle()
  }

  func ids(in slots: Range<Int>) -> [Int?] { slots.map(snapshot.slots.id) }

  func invalidate() {
    paginator.invalidate()
    clock.settle()
  }

  /// The loaded rows whose slots are not their indexes in `rows`.
  func misplacedIDs(against rows: FakePageServer<Post>) -> [Int] {
    let ids = rows.items.map(\.id)
    return snapshot.slots.enumerated().compactMap { slot, post in
      post.flatMap { ids.dropFirst(slot).first == $0.id ? nil : $0.id }
    }
  }

  /// Another launch with placeholders, at this list's position.
  func reopenedWithSlots(isOffline: Bool = false) -> ListRig {
    let position = list.position
    clock.settle()
    let rig = ListRig(base, size: size, store: store, clock: clock) { config, _ in
      config.showsPlaceholders = true
    }
    if isOffline { rig.source.fail(with: offline) }
    rig.run(position.map { .start(at: $0) } ?? .start)
    return rig
  }
}
