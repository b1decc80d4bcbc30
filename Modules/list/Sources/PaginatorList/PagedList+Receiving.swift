import PaginatorAsync

extension PagedList {
  /// Takes a row that the server has pushed, however late or often it comes.
  ///
  /// A new row goes to the end with the newest, and is staged if the reader of an account's list is elsewhere.
  /// A row that the list has takes the value. With `orderedBy`, both go where that says. A row that has been
  /// removed stays so.
  @discardableResult
  public func receive(_ item: Item) -> PagedEditResult {
    let id = identify(item)
    return placeRow(id) { member, table in
      guard let content = member.content, table.values[id]?.version.isRemoved != true else { return false }
      guard content.hasLoaded, content.holds(id) else {
        let target = content.orderedPlace(of: item).map(member.target)
        table.insert(item, into: member.feed, at: target, origin: .push(leavesOldPlace: content.order != nil))
        return true
      }
      let changesPlace = content.changesPlace(item)
      table.insert(item, into: member.feed, at: nil)
      guard changesPlace else { return true }
      if let place = content.orderedPlace(of: item) {
        _ = table.move(id, in: member.feed, to: member.target(at: place))
      } else {
        table.doubt(id)
      }
      return true
    }
  }
}
