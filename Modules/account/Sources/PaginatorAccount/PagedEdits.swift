import PaginatorList

/// Collects the edits that show a ``PagedAction``. They are pending until the server takes or refuses it.
///
/// An ID that is named here may be that of an earlier action's draft. The action then waits for that draft, and its
/// handler gets it with the server's ID in that property.
/// That holds too for an action that is made after its draft was sent, in the same launch. While the draft is
/// refused, the action is held, and does not show.
///
/// A list that is closed shows the edits when it opens. If it is still closed when the server answers, it is
/// invalidated.
public final class PagedEdits {
  private(set) var edits: [any ActionEdit] = []

  /// Changes an item, in every list and row that holds it. `change` may run many times, and should be quick.
  public func update<Item: Codable & Identifiable & Sendable>(
    _ type: Item.Type, _ id: Item.ID, _ change: @escaping @Sendable (inout Item) -> Void
  ) where Item.ID: Codable & Sendable {
    edits.append(ItemEdit(.update(change), of: id))
  }

  /// Removes an item everywhere.
  public func remove<Item: Codable & Identifiable & Sendable>(_ type: Item.Type, _ id: Item.ID)
  where Item.ID: Codable & Sendable {
    edits.append(ItemEdit<Item>(.remove, of: id))
  }

  /// Takes an item out of the list of one name, as when a bookmark is removed.
  public func dismiss<Item: Codable & Identifiable & Sendable>(
    _ type: Item.Type, _ id: Item.ID, from name: [String]
  )
  where Item.ID: Codable & Sendable {
    edits.append(ItemEdit<Item>(.dismiss, of: id, in: name))
  }

  /// Puts an item that the server has already into the list of one name, as when a post is bookmarked.
  public func insert<Item: Codable & Identifiable & Sendable>(
    _ item: Item, into name: [String], at edge: PagedListEdge
  )
  where Item.ID: Codable & Sendable {
    edits.append(ItemEdit(.insert(item, edge, isDraft: false), of: item.id, in: name))
  }

  /// Puts a new item into the list of one name. The item that the action's handler returns takes its place.
  ///
  /// Its ID must be one that no other item or draft has, and must be kept in the action.
  public func insertDraft<Item: Codable & Identifiable & Sendable>(
    _ draft: Item, into name: [String], at edge: PagedListEdge
  ) where Item.ID: Codable & Sendable {
    edits.append(ItemEdit(.insert(draft, edge, isDraft: true), of: draft.id, in: name))
  }

  /// Puts a new item into an array of another, as a reply goes under its comment. The array is embedded from then on, and the
  /// item that the action's handler returns takes the draft's place.
  public func insertDraft<Holder: Codable & Identifiable & Sendable, Item: Codable & Identifiable & Sendable>(
    _ draft: Item, into array: WritableKeyPath<Holder, [Item]> & Sendable, of holder: Holder.ID,
    at edge: PagedListEdge
  ) where Holder.ID: Codable & Sendable, Item.ID: Codable & Sendable {
    edits.append(ItemEdit<Item>(.innerDraft(embed: { $0.embed(array) }), of: draft.id))
    update(Holder.self, holder) {
      $0[keyPath: array].insert(draft, at: edge == .start ? 0 : $0[keyPath: array].count)
    }
  }

  /// Names an item that the action depends on and does not change, such as the post that it replies to.
  public func dependOn<Item: Codable & Identifiable & Sendable>(_ type: Item.Type, _ id: Item.ID)
  where Item.ID: Codable & Sendable {
    edits.append(ItemEdit<Item>(.reference, of: id))
  }
}
