@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorList

extension PagedAccount {
  /// The list of a name. Its pages, edits and place are saved, and `start` reopens it there, offline too.
  ///
  /// While anyone holds the list, its name gives that one, and the other arguments are ignored. If the name is in
  /// use for another type of item, the list that is returned fails with `invalidConfig`.
  ///
  /// A list that nobody holds closes, and lets its rows and source go. A pending insert holds its list.
  ///
  /// - Parameters:
  ///   - name: From general to particular, such as `["chat", id]`. It must include all that decides the rows, such
  ///     as a sort order. Any text will do.
  ///   - source: Gives the pages.
  ///   - pageSize: How many rows to ask for at a time.
  ///   - newest: Where new rows come: `.start` in a newest-first feed, and `.end` in a chat. The list then checks
  ///     for them when it opens and when the account resumes.
  ///   - orderedBy: Whether one row comes before another, so that `receive` can put a row in its place. It should
  ///     be quick and not block.
  ///   - config: The list's other settings.
  public func list<Item: Codable & Identifiable>(
    _ name: [String], _ source: some PaginatorDataSource<Item>, pageSize: Int = 20,
    newest: PagedListEdge? = nil,
    orderedBy: (@Sendable (Item, Item) -> Bool)? = nil, config: PagedListConfig = PagedListConfig()
  ) -> PagedListOf<Item> where Item.ID: Codable & Sendable {
    // A list is made with no lock held, since that calls the app's source. Of two threads, the first to add it wins.
    while true {
      switch lists.find(name, of: Item.self) {
      case .open(let list as PagedListOf<Item>): return list
      case .takenBy(let other): return refusal(of: name, usedFor: other)
      case .open, .closed: break
      }
      let scope = Scope.list(name, of: Item.self)
      let lastFeed = (lists.lastEntry(named: name)?.feed as? NamedFeed<Item>).flatMap {
        $0.fits(source) ? $0 : nil
      }
      let feed =
        lastFeed
        ?? NamedFeed(like: source) { paginator(over: $0, named: name.first, store: storage.pages(of: scope)) }
      let list = PagedList(feed.paginator, pageSize: pageSize, sharing: items(Item.self), config: config)
      let entry = OpenList(list, scope: scope, feed: feed)
      let keeper = ListKeeper<Item.ID>(entry: entry, scope: scope, account: self, source: feed.borrow(source))
      list.settle(in: keeper, newest: newest, orderedBy: orderedBy)
      guard lists.add(entry, of: Item.self) else { continue }
      outbox.listDidOpen(name)
      return list
    }
  }

  /// The list whose name is one string. `"home"` and `["home"]` are the same name.
  public func list<Item: Codable & Identifiable>(
    _ name: String, _ source: some PaginatorDataSource<Item>, pageSize: Int = 20,
    newest: PagedListEdge? = nil,
    orderedBy: (@Sendable (Item, Item) -> Bool)? = nil, config: PagedListConfig = PagedListConfig()
  ) -> PagedListOf<Item> where Item.ID: Codable & Sendable {
    list([name], source, pageSize: pageSize, newest: newest, orderedBy: orderedBy, config: config)
  }

  /// Marks stale every list whose name begins with the strings of `prefix`, open or not. An open one renews the
  /// rows in view, and a closed one does so when it next opens. With `[]`, it is every list and search.
  public func invalidate(_ prefix: [String]) {
    // In one step, so that a list which opens meanwhile is either among these or waits for the disk.
    let open = lists.withEntries(startingWith: prefix) { open in
      housekeeping.invalidate(prefix, except: Set(open.compactMap(\.scope)))
    }
    for entry in open { entry.invalidate() }
  }

  /// Marks stale every list whose name begins with one string: `"chat"` reaches `["chat", "7"]`, and not `"chats"`.
  public func invalidate(_ prefix: String) { invalidate([prefix]) }

  func paginator<Item>(
    over source: some PaginatorDataSource<Item>, named name: String?, store: (any PaginatorStore<Item>)? = nil
  ) -> CallbackPaginator<Item> {
    var settings = config.paginator
    settings.name = name ?? settings.name
    return CallbackPaginator(dataSource: source, store: store, config: settings)
  }

  /// A list whose every load fails, since asking for a list cannot throw.
  private func refusal<Item: Identifiable>(of name: [String], usedFor other: Any.Type) -> PagedListOf<Item>
  where Item.ID: Sendable {
    let reason =
      "the list \(name) holds \(other), and was asked for with \(Item.self); give each a name of its own"
    let source = CursorDataSource<Item> { _, _ in throw PaginatorError(.invalidConfig, reason: reason) }
    return PagedList(paginator(over: source, named: name.first), pageSize: 1)
  }
}
