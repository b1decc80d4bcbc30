@_spi(Siblings) import PaginatorList

/// Items inside items. Declare each property once, when the account is made.
extension PagedAccount {
  /// Has a property be an item like any other, so that an edit or a newer value of it shows in every row that holds it.
  /// If that item is removed, the row keeps its last copy.
  ///
  /// - An edit through the row, such as `$0.author.name = "x"`, is an edit of the author. While it is
  ///   pending, only that row shows it.
  /// - Servers cut nesting off. So a deeply nested copy that lacks its quote does not erase that quote elsewhere. An item inside itself ends there.
  /// - A type's filter sees the items inside a row. It hides rows of that type, and no item inside another.
  public func embed<Holder: Codable & Identifiable & Sendable, Item: Codable & Identifiable & Sendable>(
    _ keyPath: WritableKeyPath<Holder, Item>
  ) where Holder.ID: Codable & Sendable, Item.ID: Codable & Sendable {
    items(Holder.self).embed(keyPath, from: items(Item.self)) { holder in
      [holder[keyPath: keyPath]]
    } write: { holder, items in
      if let item = items.first { holder[keyPath: keyPath] = item }
    }
  }

  /// Has an optional property be an item like any other. If that item is removed, the property shows as nil.
  public func embed<Holder: Codable & Identifiable & Sendable, Item: Codable & Identifiable & Sendable>(
    _ keyPath: WritableKeyPath<Holder, Item?>
  ) where Holder.ID: Codable & Sendable, Item.ID: Codable & Sendable {
    items(Holder.self).embed(keyPath, from: items(Item.self)) { holder in
      holder[keyPath: keyPath].map { [$0] } ?? []
    } write: { holder, items in
      holder[keyPath: keyPath] = items.first
    }
  }

  /// Has each element of an array be an item like any other. One that is removed leaves the array.
  public func embed<Holder: Codable & Identifiable & Sendable, Item: Codable & Identifiable & Sendable>(
    _ keyPath: WritableKeyPath<Holder, [Item]>
  ) where Holder.ID: Codable & Sendable, Item.ID: Codable & Sendable {
    items(Holder.self).embed(keyPath, from: items(Item.self)) { holder in
      holder[keyPath: keyPath]
    } write: { holder, items in
      holder[keyPath: keyPath] = items
    }
  }

  /// Has each element of an optional array be an item like any other. One that is removed leaves the array.
  public func embed<Holder: Codable & Identifiable & Sendable, Item: Codable & Identifiable & Sendable>(
    _ keyPath: WritableKeyPath<Holder, [Item]?>
  ) where Holder.ID: Codable & Sendable, Item.ID: Codable & Sendable {
    items(Holder.self).embed(keyPath, from: items(Item.self)) { holder in
      holder[keyPath: keyPath] ?? []
    } write: { holder, items in
      if holder[keyPath: keyPath] != nil || !items.isEmpty { holder[keyPath: keyPath] = items }
    }
  }
}
