import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// How values come in from replies and stores, and how edits are remembered.
extension ItemTable {
  /// Who has got a value from the server.
  enum Sender {
    case list(Member)
    /// It was a copy inside a row.
    case holder(depth: Int)
    case app

    var member: Member? {
      if case .list(let member) = self { member } else { nil }
    }

    var depth: Int {
      if case .holder(let depth) = self { depth } else { 0 }
    }
  }

  /// Values from before this date may lack an edit, of their own or of an item inside them.
  var doubtedUntil: Date { max(ownDoubtedUntil, ownEmbedding.doubtedUntil) }
  var ownDoubtedUntil: Date { max(values.forgottenUntil, log?.doubtedUntil ?? .distantPast) }

  /// Takes the rows that have come into a list. An edit that is made from a stale one is in doubt too.
  func take(_ rows: [Row<Item, ID>], areStale: Bool, from member: Member) {
    let doubtedUntil = areStale ? .distantFuture : member.feed.doubtedUntil
    for row in rows {
      // A draft that stands among the rows is no value yet.
      if row.isFromTable, pending[row.id]?.isUnsent == true { continue }
      noteCacheability(of: row.id, isCacheable: member.feed.isCacheable, isFromPage: !row.isFromTable)
      let version = Version(item: row.item, asOf: row.valueDate, isInDoubt: row.valueDate < doubtedUntil)
      guard let known = values[row.id] else {
        add(version, of: row.id, holders: member.numbers)
        if version.isInDoubt { post(.doubt(row.id), to: member) }
        continue
      }
      let isNewHolder = !known.holders.contains(member.number)
      if isNewHolder { hold(row.id, by: member) }
      // The same reply's row, unless the merge closure has made more of it since.
      let isAsKnown = row.valueDate == known.version.asOf && (row.isFromTable || sharing?.merge == nil)
      if !isAsKnown { take(version, of: row.id, from: .list(member)) }
      guard values[row.id]?.version.isInDoubt == true else { continue }
      // An inserted row's first value has come back, and the other lists now show that too.
      let isFirstValueBack = row.isFromTable && row.valueDate > known.version.asOf
      for other in isFirstValueBack ? members : isNewHolder ? [member] : [] {
        post(.doubt(row.id), to: other)
      }
    }
    guard !ownEmbedding.links.isEmpty else { return }
    for row in rows {
      // A like dates its post, and not the author inside that.
      let date = row.isFromTable ? .distantPast : row.valueDate
      let sighting = Sighting(
        asOf: date, isInDoubt: row.valueDate < doubtedUntil, isCacheable: member.feed.isCacheable)
      ownEmbedding.takeCopies(in: row.item, as: sighting)
    }
  }

  /// An item that a page may put into a store needs to be kept out of it no longer.
  func noteCacheability(of id: ID, isCacheable: Bool, isFromPage: Bool) {
    if !isCacheable {
      uncacheableItems.insert(id)
    } else if isFromPage, !uncacheableItems.isEmpty {
      uncacheableItems.remove(id)
    }
  }

  /// Takes a value that the app has fetched. A saved edit that turns out to be newer takes its place.
  func receive(_ item: Item, requestedAt: Date) {
    log?.readRest()
    let date = clock.date(ofRequestAt: requestedAt, sent: .init(wall: requestedAt, lead: clock.lead))
    let isInDoubt = date < doubtedUntil
    take(Version(item: item, asOf: date, isInDoubt: isInDoubt), of: identify(item), from: .app)
    ownEmbedding.takeCopies(in: item, as: Sighting(asOf: date, isInDoubt: isInDoubt))
  }

  /// Takes a value from the server.
  func take(_ version: Version, of id: ID, from sender: Sender) {
    guard var entry = values[id] else { return add(version, of: id, holders: [], depth: sender.depth) }
    let known = entry.version
    let isNewer = version.asOf > known.asOf
    // An older page must not undo an edit that emptied a field, but a detail that was on its way is still wanted.
    let isDetail = if case .app = sender { true } else { false }
    let mayFillIn = sharing?.merge != nil && (isDetail || entry.editedAt != known.asOf)
    // Of two copies, the deeper may have had its nesting cut off.
    let completesCopy = sender.depth < entry.depth && entry.editedAt != known.asOf
    let addsToKnown = known.lacksValue || !known.isRemoved && (mayFillIn || completesCopy)
    if isNewer {
      let given =
        sender.depth > entry.depth ? ownEmbedding.completing(version.item, from: known.item) : version.item
      entry.version = version
      entry.version.item = merged(known.item, given)
      entry.successor = nil
    } else if addsToKnown {
      let newer = completesCopy ? ownEmbedding.completing(known.item, from: version.item) : known.item
      entry.version.item = merged(version.item, newer)
    } else {
      if let member = sender.member { post(.value(id, known), to: member) }
      return
    }
    entry.depth = min(entry.depth, sender.depth)
    values.set(entry, for: id)

    let isAsGiven = isNewer && sharing?.merge == nil
    tellHolders(of: id, except: isAsGiven ? sender.member : nil)
    let hasChanged = !ownEmbedding.areSame(known.item, entry.version.item)
    let hasDoubtChanged = known.isInDoubt != entry.version.isInDoubt
    if hasChanged || hasDoubtChanged { save(id) }
    let concernsHolders = hasDoubtChanged && entry.editedAt != nil && ownEmbedding.isEmbedded
    if hasChanged || concernsHolders || pending[id] != nil {
      announce(entry.version, of: id, isNewer: isNewer)
    }
  }

  /// Takes the edits that a log has kept, from the shared items' own store or else from a feed's.
  func restore(_ edits: [SavedEdit<Item, ID>], from feed: Feed?) {
    for edit in edits {
      switch edit.content {
      case .value(let record): restore(record, doubtedUntil: feed?.log?.doubtedUntil ?? doubtedUntil)
      case .place(let placement):
        clock.pass(placement.date)
        feed?.placements.add(placement)
      }
    }
    forgetExcessEdits()
    feed?.tidyIfDue()
  }

  /// Makes an edit again, now. It came before a store had said that the clock was set back, so its date is too early.
  func redate(_ edit: SavedEdit<Item, ID>, in feed: Feed?) {
    switch edit.content {
    case .value(let record):
      guard var entry = values[record.id], entry.editedAt == record.editedAt else { return }
      entry.version.asOf = clock.tick()
      remember(entry.version, of: record.id, successor: entry.successor, witnesses: edit.witnesses)
    case .place(let old):
      var version = old.version
      let mayBeEditedSince =
        values.edit(of: old.id, after: old.date) != nil || values.forgottenUntil > old.date
      if version.asOf == old.date, !mayBeEditedSince { version.asOf = clock.tick() }
      feed?.place(
        Placement(id: old.id, version: version, date: clock.tick(), target: old.target, isMove: true))
    }
  }

  /// Sets an item's value by an edit. `witnesses` are items with the IDs that it names, for a store that needs them.
  func remember(_ version: Version, of id: ID, successor: ID? = nil, witnesses: [Item] = []) {
    var entry = values[id] ?? .init(version)
    entry.version = version
    entry.editedAt = version.asOf
    entry.successor = successor
    values.set(entry, for: id)
    save(id, witnesses: witnesses)
    forgetExcessEdits()
  }

  func forgetExcessEdits(all: Bool = false) {
    while let id = values.forgetEdit(all: all) {
      // A row that held a removed item still has its copy.
      if values[id] == nil { ownEmbedding.announceChange(of: id, isInDoubt: true) }
      log?.forget(.value(id), until: values.forgottenUntil)
      for feed in feeds { feed.log?.forget(.value(id), until: values.forgottenUntil) }
    }
  }

  func hold(_ id: ID, by member: Member) {
    guard values[id]?.holders.contains(member.number) == false else { return }
    values.addHolder(member.numbers, of: id) { self.member(numbered: $0) != nil }
  }

  /// The item without its pending edits, if the table or one of its feeds has it in memory.
  func find(_ id: ID) -> Version? {
    let known = values[id]?.version
    guard known?.lacksValue ?? true else { return known }
    var found = feeds.compactMap { $0.find(id) }.max { $0.asOf < $1.asOf }
    if known != nil { found?.isInDoubt = true }
    return found
  }

  private func add(_ version: Version, of id: ID, holders: [Int], depth: Int = 0) {
    var entry = ItemValues<Item, ID>.Entry(version)
    entry.depth = depth
    entry.holders = holders
    values.set(entry, for: id)
    announce(version, of: id)
  }

  /// Tells a row's pending edits, and the item's observers, of a value that no edit has made.
  private func announce(_ version: Version, of id: ID, isNewer: Bool = true) {
    guard pending[id] != nil else { return noteChange(of: id) }
    changePending(of: id) { $0.note(version, isNewer: isNewer, merge: sharing?.merge) }
  }

  /// Takes the newer of a saved edit and what the table has by now.
  private func restore(_ record: Record, doubtedUntil: Date) {
    let id = record.id
    var saved = record.version
    // A later edit of this item may be among those that were lost.
    if saved.item != nil, saved.asOf <= doubtedUntil { saved.isInDoubt = true }
    let known = values[id]
    clock.pass(saved.asOf)
    var entry = known ?? .init(saved)
    let isNewer = known == nil || saved.asOf > entry.version.asOf
    let (older, newer) = isNewer ? (entry.version, saved) : (saved, entry.version)
    entry.version = newer
    // An update of a row that was not known yet: it stays removed, or keeps the value that it had.
    if newer.lacksValue, older.isRemoved {
      entry.version.isInDoubt = false
    } else if !newer.isRemoved {
      let isEdit = newer.asOf == (isNewer ? record.editedAt : entry.editedAt)
      entry.version.item = isEdit ? newer.item ?? older.item : merged(older.item, newer.item)
    }
    if isNewer { entry.successor = record.successor }
    entry.editedAt = max(entry.editedAt ?? record.editedAt, record.editedAt)
    values.set(entry, for: id)
    if let item = saved.item { ownEmbedding.takeCopies(in: item, as: .undated) }
    if newer.lacksValue, !entry.version.lacksValue { save(id) }
    guard isNewer || newer.item == nil else { return }
    tellHolders(of: id, except: nil)
    for member in members where entry.version.isInDoubt { post(.doubt(id), to: member) }
    // However it is dated, a saved edit came before those that are pending.
    if pending[id] != nil { changePending(of: id) { $0.begunAt = max($0.begunAt, clock.tick()) } }
    announce(entry.version, of: id)
  }

  /// A value from the server that the app has passed on, with the fields that the merge closure keeps.
  func withKnownFields(_ item: Item) -> Item { merged(values[identify(item)]?.version.item, item) ?? item }

  /// Either may be unknown.
  private func merged(_ older: Item?, _ newer: Item?) -> Item? {
    guard let older, let newer, let merge = sharing?.merge else { return newer ?? older }
    return merge(older, newer)
  }

  private func tellHolders(of id: ID, except sender: Member?) {
    guard let entry = values[id], !entry.version.lacksValue else { return }
    for number in entry.holders where number != sender?.number {
      if let holder = member(numbered: number) { post(.value(id, entry.version), to: holder) }
    }
  }

  /// Saves a remembered edit in the shared items' store, or with none beside the pages of each feed.
  private func save(_ id: ID, witnesses: [Item] = []) {
    guard var record = values.record(of: id) else { return }
    // A later launch then knows only that older pages with this item are stale.
    if record.item != nil, uncacheableItems.contains(id) {
      record.version = Version(item: nil, asOf: record.version.asOf, isInDoubt: true)
    }
    let edit = SavedEdit(.value(record), witnesses: witnesses)
    if let log { return log.save(edit) }
    for feed in feeds where feed.isCacheable { feed.log?.save(edit) }
  }
}
