@_spi(Siblings) extension SharedItems {
  /// Has the items that one property holds be those of `others`, which must be of the same family.
  ///
  /// - Parameters:
  ///   - keyPath: The property. A second call for it does nothing.
  ///   - others: The shared items of the type that it holds.
  ///   - read: Gives the property as an array.
  ///   - write: Sets it. The array lacks the items that have been removed.
  public func embed<Other, OtherID>(
    _ keyPath: AnyKeyPath, from others: SharedItems<Other, OtherID>, read: @escaping (Item) -> [Other],
    write: @escaping (inout Item, [Other]) -> Void
  ) {
    let link = KeyPathLink(
      keyPath: keyPath, read: read, write: write, embedding: others.table.ownEmbedding,
      identify: others.table.identify)
    table.whenFree { [table] in
      table.edit {
        guard table.ownEmbedding.add(link) else { return }
        for relative in table.family.tables { relative.embedding.relink() }
      }
    }
  }
}
