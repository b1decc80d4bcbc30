@_spi(Siblings) import PaginatorCore

/// The checks of a source.
struct SourceCheck<Item: Sendable, ID: Hashable & Sendable> {
  private struct Walk {
    /// In the order walked.
    var pages: [PaginatorPage<Item>] = []
    var isComplete = false
  }

  let source: any PaginatorDataSource<Item>
  let identify: (Item) -> ID
  let maxPages: Int
  let examiner: Examiner

  func run(pageSize: Int, expected: [ID]?) async {
    guard let first = await fetch(source.firstKey, size: pageSize) else { return }
    // A chat's first page is the feed's last.
    let direction: PageDirection = first.nextKey == nil && first.prevKey != nil ? .backward : .forward
    let (walk, other) = (await walk(size: pageSize, direction), await walk(size: pageSize + 1, direction))
    let seen = ids(of: walk, direction)

    var met: Set<ID> = []
    if let repeated = seen.first(where: { !met.insert($0).inserted }) {
      examiner.report("The chain repeats the item \(repeated).")
    }
    let dropped = walk.pages.map(\.droppedItems.count).reduce(0, &+)
    if walk.isComplete, let total = first.totalCount, total != seen.count &+ dropped {
      examiner.report(
        "totalCount is \(total), but the chain \(total > seen.count ? "skips items: it " : "")gives \(seen.count)."
      )
    }
    compare(
      walk, with: ids(of: other, direction), isComplete: other.isComplete, from: "at size \(pageSize + 1)",
      direction)
    if let expected {
      compare(
        walk, with: direction == .forward ? expected : expected.reversed(), isComplete: true,
        from: "the test", direction)
    }
    if source.keyTraits.checksOverlap {
      checkPrecedingItems(direction == .forward ? walk.pages : walk.pages.reversed())
    }
    await checkWayBack(walk, size: pageSize, direction)
  }

  /// Each page must name the last item of those before it. `pages` are in the feed's order.
  private func checkPrecedingItems(_ pages: [PaginatorPage<Item>]) {
    let pages = pages.filter { !$0.content.isEmpty }
    for (before, page) in zip(pages, pages.dropFirst()) {
      let (given, expected) = (page.values.precedingItem.map(identify), before.content.last.map(identify))
      guard given != expected, !page.droppedItems.includesPrecedingItem, let expected else { continue }
      let fault = given.map { "gives \($0) as its precedingItem" } ?? "has no precedingItem"
      return examiner.report(
        "keyTraits say checksOverlap, but the page \(page.key.debugDescription) \(fault). It should be \(expected)."
      )
    }
  }

  private func walk(size: Int, _ direction: PageDirection) async -> Walk {
    var walk = Walk()
    var key = source.firstKey
    while walk.pages.count < maxPages, let page = await fetch(key, size: size) {
      walk.pages.append(page)
      guard let next = page.key(toward: direction) else { return Walk(pages: walk.pages, isComplete: true) }
      if walk.pages.contains(where: { $0.key == next }) {
        examiner.report(
          "The chain cycles: the page \(key.debugDescription) leads back to \(next.debugDescription).")
        break
      }
      key = next
    }
    return walk
  }

  private func compare(
    _ walk: Walk, with other: [ID], isComplete: Bool, from origin: String, _ direction: PageDirection
  ) {
    let seen = ids(of: walk, direction)
    let index = zip(seen, other).prefix { $0 == $1 }.count
    let (own, theirs) = (seen.dropFirst(index).first, other.dropFirst(index).first)
    guard own != theirs, own != nil || walk.isComplete, theirs != nil || isComplete else { return }
    let (gives, has) = (own.map { "\($0)" } ?? "nothing more", theirs.map { "\($0)" } ?? "nothing more")
    examiner.report(
      "The chain skips, repeats or reorders items: after \(index) it gives \(gives), but \(origin) it is \(has)."
    )
  }

  /// A page's key toward the start must lead to the rows just before it.
  private func checkWayBack(_ walk: Walk, size: Int, _ direction: PageDirection) async {
    let back: PageDirection = direction == .forward ? .backward : .forward
    let leadsBack = walk.pages.dropFirst().contains { $0.key(toward: back) != nil }
    var passed: [ID] = []
    for page in walk.pages where leadsBack {
      defer { passed += ids(of: page, direction) }
      guard !passed.isEmpty, !page.content.isEmpty else { continue }
      let start = "prevKey and nextKey disagree: going back from the page \(page.key.debugDescription)"
      guard let key = page.key(toward: back) else {
        return examiner.report("\(start) is impossible, though items come before it.")
      }
      guard let neighbour = await fetch(key, size: size) else { return }
      let found = ids(of: neighbour, direction)
      if !passed.reversed().starts(with: found.reversed()) {
        return examiner.report(
          "\(start) gives \(found), but the items before it end with \(Array(passed.suffix(size))).")
      }
    }
  }

  private func fetch(_ key: String, size: Int) async -> PaginatorPage<Item>? {
    let page: PaginatorPage<Item>? = await examiner.call("Fetching \(key.debugDescription)") {
      _ = source.fetch(PageRequest(key: key, pageSize: size), completion: $0)
    }
    // A paginator also keeps the key that was asked for.
    return page?.with { $0.key = key }
  }

  private func ids(of page: PaginatorPage<Item>, _ direction: PageDirection) -> [ID] {
    direction == .forward ? page.content.map(identify) : page.content.reversed().map(identify)
  }

  private func ids(of walk: Walk, _ direction: PageDirection) -> [ID] {
    walk.pages.flatMap { ids(of: $0, direction) }
  }
}
