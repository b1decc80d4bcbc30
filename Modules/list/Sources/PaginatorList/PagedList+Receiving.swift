import PaginatorAsync

extension PagedList {
  /// Takes a row that the server has pushed, however late or often it comes.
  ///
  /// A new row goes to the end with the newest, and is staged if the reader of an account's list is elsewhere.
  /// A row that the list has takes the value. With `orderedBy`, both go where that says.
  ///
  /// It ignores a row that has been removed, a value that the order says is older than the one it has, and an
  /// `Encodable` value that is the same as that row's last push.
  ///
  /// Any other push counts as the newest value, since nothing says when the server made it. Rows that tie go
  /// by arrival. One that belongs among rows that are not loaded comes with them, offline too, and one that
  /// was dismissed comes back with its next change. A list takes pushes before `start` too.
  @discardableResult
  public func receive(_ item: Item) -> PagedEditResult {
    let id = identify(item)
    let print = RecentPushes<ID>.print(of: item)
    return placeRow(id) { member, table in
      guard let content = member.content, table.values[id]?.version.isRemoved != true else { return false }
      let known = content.row(id)?.item ?? table.values[id]?.version.item
      let isOvertaken = known.map { content.isOlder(item, than: $0) } ?? false
      guard !isOvertaken, content.recentPushes.note(print, of: id) else { return true }

      if content.hasLoaded, content.holds(id) {
        table.insert(item, into: member.feed, at: nil)
        guard let known, content.isOlder(known, than: item) else { return true }
        // It has risen, as a thread does with a reply.
        guard let newPlace = content.orderedPlace(of: item) else {
          table.doubt(id)
          return true
        }
        return table.move(id, in: member.feed, to: member.target(at: newPlace))
      }
      // The list itself takes it from that end to its place, now or when that is loaded.
      let edge = member.target(at: PagedListPlace(side: content.pushedSide))
      table.insert(item, into: member.feed, at: edge, origin: .push(leavesOldPlace: content.order != nil))
      return true
    }
  }
}
