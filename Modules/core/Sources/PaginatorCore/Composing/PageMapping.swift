/// Turns the pages of one source into those of a ``MappedDataSource``.
///
/// A transform cannot be undone, so the base is shown a stale page as a stand-in: with no items, and a mark
/// in its metadata. If it gives that back, the stale page is renewed.
struct PageMapping<Base: PaginatorDataSource, Item: Sendable>: Sendable {
  private static var standInMark: String { "paginator.standIn" }

  let base: Base
  let transform: @Sendable (Base.Item) throws -> Item?

  func fetch(
    _ request: PageRequest<Item>,
    completion: @escaping @Sendable (Result<PaginatorPage<Item>, any Error>) -> Void
  ) -> PaginatorExecution {
    repeatedly(from: request, completion: completion) { request, next in
      var inner = PageRequest<Base.Item>(like: request)
      inner.caller?.identity = request.caller?.identity.map { identity in
        ItemIdentity { ($0 as? Base.Item).flatMap { try? transform($0) }.flatMap(identity.id) }
      }
      inner.stalePage = request.stalePage.map { stale in
        var values = stale.values.replacingContent([Base.Item]())
        values.metadata[Self.standInMark] = "true"
        return PaginatorPage(values)
      }
      return base.fetch(inner) { result in
        next(result.flatMap { reply in Result { try step(after: reply, to: request) } })
      }
    }
  }

  private func step(after reply: PaginatorPage<Base.Item>, to request: PageRequest<Item>) throws
    -> Step<PageRequest<Item>, Item>
  {
    let isMarked = reply.metadata[Self.standInMark] != nil
    guard let stale = request.stalePage, isMarked || reply.content.isEmpty && !stale.content.isEmpty else {
      return .done(try mapped(reply, for: request))
    }
    // Anything but the stand-in itself may have been built on its missing items.
    guard isMarked, reply.content.isEmpty, (reply.prevKey, reply.nextKey) == (stale.prevKey, stale.nextKey)
    else { return .again(request.forCall(1)) }
    var values = reply.values.replacingContent(stale.content)
    values.precedingItem = stale.precedingItem
    values.metadata[Self.standInMark] = stale.metadata[Self.standInMark]
    return .done(PaginatorPage(values))
  }

  private func mapped(_ page: PaginatorPage<Base.Item>, for request: PageRequest<Item>) throws
    -> PaginatorPage<Item>
  {
    let items = try page.content.map(transform)
    var values = page.values.replacingContent(items.compactMap { $0 })
    var dropped = page.droppedItems
    dropped.count += items.count - values.content.count
    if let preceding = page.precedingItem {
      // The preceding item belongs to the page before, so an error in mapping it must not fail this one.
      values.precedingItem = (try? transform(preceding)) ?? nil
      if values.precedingItem == nil { dropped.preceding = RowPrint(of: preceding).description }
    }
    let nextPageOverlaps = base.keyTraits.checksOverlap || request.wantsOverlap
    if nextPageOverlaps, case .some(nil) = items.last, let last = page.content.last {
      dropped.last = dropped.last ?? RowPrint(of: last).description
    }
    dropped.write(to: &values.metadata)
    return PaginatorPage(values)
  }
}
