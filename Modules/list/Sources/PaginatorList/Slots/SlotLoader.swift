import Foundation
import PaginatorAsync

/// Loads a list with placeholders. Its rows are placed by their indexes, so it needs no seams.
///
/// 1. After each event it asks for the pages of the reader's slots, and cancels all others.
/// 2. A reply that agrees with the table, in its total and its rows, goes straight in, whatever its age.
/// 3. One that does not is asked for again if it is older. If it is newer, the table is wrong, and a ``SlotDraft``
///    begins, as it does for a start, jump, refresh or invalidation.
/// 4. Once the draft has the reader's slots it replaces the table, and the reader follows their row.
struct SlotLoader<Item: Sendable, ID: Hashable & Sendable>: ListLoader {
  typealias Parts = ListParts<Item, ID>

  private var grid: PageGrid?
  private var view = SlotView<Item, ID>()
  private var requests = SlotRequests<Item, ID>()
  private var currency = TableCurrency()
  private var draft: SlotDraft<Item, ID>?
  private var errands = Errands()
  /// The feed was invalidated during a draft, so one more is to follow.
  private var owesDraft = false
  private var debounce: Demand?
  /// Why the draft waits for a retry, or there is none.
  private var failure: PaginatorError?
  /// How many replies in a row have brought no row to show.
  private var emptyPages = 0
  private var newest = 0..<0

  func hasStarted(_ list: Parts) -> Bool { list.content.hasLoaded || draft != nil && failure == nil }

  func owes(_ caller: Int, _ list: Parts) -> Bool { errands[caller] != nil }

  func describe(_ snapshot: inout PagedListSnapshot<Item, ID>, _ list: Parts) {
    view.describe(&snapshot, list) { draft == nil ? requests.state(of: $0) : (false, nil) }
    (snapshot.refresh.isLoading, snapshot.refresh.error) = (draft != nil && failure == nil, failure)
  }

  // MARK: - Events

  mutating func perform(_ command: PagedListCommand<ID>, caller: Int, _ list: inout Parts) {
    errands[caller] = .rows
    switch command.kind {
    case .start where hasStarted(list): break
    case .start(let position): open(position, list)
    case .jump(let position): open(position, list)
    case .refresh: begin(.top, since: list.context.now, list)
    case .refreshInPlace, .loadLatest: refreshInPlace(isAutomatic: false, &list)
    case .load(let side), .catchUp(let side):
      guard hasStarted(list) else { return draft == nil ? open(nil, list) : retry(caller, list) }
      let edge = view.table.edge(side)
      if edge.isEmpty, command.kind == .catchUp(side) { return refreshInPlace(isAutomatic: false, &list) }
      load(edge, toward: side, for: caller)
    case .fill(let id, let direction):
      guard let span = view.gaps.first(where: { $0.id == id })?.span else { return }
      let reader = view.reader.slot.map { view.index(ofSlot: $0, list) } ?? 0
      load(span, toward: direction ?? (reader < span.upperBound ? .forward : .backward), for: caller)
    case .retry: retry(caller, list)
    case .settle: errands[caller] = .rest
    }
  }

  mutating func withdraw(_ caller: Int, _ list: inout Parts) {
    requests.dispatch.resume([caller])
    if errands[caller].take() != nil, !errands.wantsLoad, draft?.isAutomatic == false { endDraft() }
  }

  mutating func itemAppeared(_ id: ID, _ list: inout Parts) {
    if let slot = view.slot(of: id, list) { slotAppeared(slot, &list) }
  }

  mutating func slotAppeared(_ slot: Int, _ list: inout Parts) {
    guard let rowsPerPage = grid?.rowsPerPage else { return }
    let last = view.reader.slot
    guard view.noteAppearance(of: slot, rowsPerPage: rowsPerPage, list) else { return }
    emptyPages = 0
    guard last.map({ $0 / rowsPerPage }) != slot / rowsPerPage else { return }
    currency.noteActivity()
    view.hasMoved = true
    if let key = view.table.block(at: view.index(ofSlot: slot, list))?.key {
      requests.dispatch.noteUse(of: PageID(key: key, pageSize: list.context.pageSize))
    }
  }

  mutating func savePosition(_ list: inout Parts) -> PagedListPosition<ID>? {
    list.content.hasLoaded ? grid.map { view.position(in: $0, list) } : nil
  }

  mutating func receive(
    _ result: Result<PaginatorPage<Item>, PaginatorError>, ticket: Int, _ list: inout Parts
  ) {
    guard let request = requests.claim(ticket) else { return }
    do throws(PaginatorError) {
      let given = try result.get()
      let page = list.content.revised(given, context: list.context)?.page ?? given
      if page.origin == .source, let sentAt = request.demand.flight?.sentAt {
        view.reader.noteLatency(list.context.uptime - sentAt)
      }
      let place = try grid?.place(page)
      let reply = place.map { IndexedPage<Item, ID>(page, at: $0, asked: request.span) }
      guard let reply, reply.total != nil || reply.span.lowerBound > 0 else {
        throw PaginatorError(
          .invalidConfig, reason: "showsPlaceholders needs a totalCount, and the source gives none")
      }
      try take(reply, for: request, &list)
    } catch {
      let missesCaches = error.code == .notCached && request.demand.flight?.request?.cachePolicy == .cacheOnly
      if missesCaches { draft?.triesCaches = false } else { requests.fail(request, with: error) }
    }
  }

  mutating func timerFired(ticket: Int, _ list: inout Parts) {
    if debounce?.flight?.ticket == ticket { debounce = nil }
  }

  mutating func feedWasSwitched(debounce delay: Duration?, caller: Int, _ list: inout Parts) {
    (grid, currency, errands[caller]) = (nil, TableCurrency(), .rows)
    errands.forgetIndexes()
    open(nil, list)
    if let delay, delay > .zero {
      debounce = Demand(flight: requests.dispatch.wait(delay))
    }
  }

  mutating func feedWasInvalidated(_ list: inout Parts) {
    if draft != nil, failure == nil {
      owesDraft = owesDraft || debounce == nil
    } else if list.content.hasLoaded || draft != nil {
      refreshInPlace(isAutomatic: true, &list)
    }
  }

  mutating func feedWasPurged(_ list: inout Parts) { failure = PaginatorError(.purged) }

  mutating func stop(_ list: inout Parts) {
    endDraft()
    requests.dispatch.resume(errands.take { _ in true })
  }

  mutating func apply(_ edit: ListEdit<Item, ID>, _ list: inout Parts) {
    draft?.noteEdit()
    guard list.content.hasLoaded else { return list.shown.apply(edit, context: list.context) }
    if view.apply(edit, &list) { currency.noteChange(at: list.context.now) }
  }

  /// Which indexes have moved, only the source can say.
  mutating func noteRemoval(ofUnloaded id: ID, _ list: inout Parts) { feedWasInvalidated(&list) }

  mutating func filterDidChange(_ list: inout Parts) { emptyPages = 0 }

  mutating func endEvent(_ list: inout Parts) -> [ListEffect<Item>] {
    list.shown.show(context: list.context)
    view.layOut(list)
    if let grid, debounce == nil {
      while advanceDraft(grid, &list) {}
      if draft == nil, list.content.hasLoaded { loadTable(grid, &list) }
    }
    resumeCallers(list)
    return requests.dispatch.takeEffects()
  }

  // MARK: - The table

  private mutating func take(
    _ reply: IndexedPage<Item, ID>, for request: SlotRequests<Item, ID>.Request, _ list: inout Parts
  ) throws(PaginatorError) {
    let cells = reply.cells(in: list)
    // Offline, cached pages go on filling the table while a draft waits for the source.
    let isForTable =
      list.content.hasLoaded && (draft == nil || reply.page.isStale && draft?.triesCaches == false)
    guard isForTable else { return add(reply) }
    let agrees = view.agrees(with: reply, cells, list)
    switch try currency.judge(reply.page, agrees: agrees, isShifted: reply.isShifted, context: list.context) {
    case .askAgain: return
    case .replaceTable:
      if draft == nil {
        draft = SlotDraft(
          .readersRow, isAutomatic: true, keepsOtherRows: false, tick: request.demand.firstTick)
      }
      add(reply)
    case .add:
      view.add(cells, extent: reply.extent, &list)
      newest = reply.span
      let shows = view.table.blocks(in: reply.span).contains { list.content.screen.shows(page: $0.page) }
      emptyPages = shows ? 0 : emptyPages + 1
    }
  }

  private mutating func loadTable(_ grid: PageGrid, _ list: inout Parts) {
    // First, since dropped rows that were hidden get slots again, which changes what is in view.
    view.evict(sparing: wants(grid, list).map(\.indexes), newest: newest, &list)
    view.layOut(list)
    let policy = currency.policy(servesStale: true, context: list.context)
    requests.load(
      wants(grid, list), grid: grid,
      loadedEnd: { [table = view.table] in table.block(at: $0)?.span.upperBound }, policy: { _ in policy },
      context: list.context)
  }

  private func wants(_ grid: PageGrid, _ list: Parts) -> [SlotRequests<Item, ID>.Want] {
    let inView = emptyPages < list.context.config.maxEmptyPages ? view.indexesInView(list) : []
    let ahead =
      inView.isEmpty || currency.isRestless ? nil : view.indexesAhead(rowsPerPage: grid.rowsPerPage, list)
    return (inView + errands.indexes).map { ($0.clamped(to: 0..<view.table.count), true) }
      + (ahead.map { [($0, false)] } ?? [])
  }

  private mutating func load(_ span: Range<Int>, toward direction: PageDirection, for caller: Int) {
    guard let index = direction == .forward ? span.first : span.last else { return }
    (errands[caller], view.hasMoved) = (.index(index), true)
    if draft == nil { requests.forgetFailures(in: index..<index + 1) }
  }

  private mutating func retry(_ caller: Int, _ list: Parts) {
    // A load that the app asked for is wanted by nobody else.
    if let span = requests.forgetFailures().first, draft == nil { errands[caller] = .index(span.lowerBound) }
    currency.noteActivity()
    if failure.take() != nil, draft == nil { open(nil, list) }
    if errands[caller] == .rows { errands[caller] = .rest }
  }

  private mutating func resumeCallers(_ list: Parts) {
    guard draft == nil || failure != nil else { return }
    let done = errands.take { [requests] errand in
      switch errand {
      case .index(let index): !requests.state(of: index..<index + 1).isLoading
      case .rest: !requests.isLoading
      case .rows: list.content.screen.count > 0 || !requests.isLoading
      }
    }
    if !done.isEmpty { requests.dispatch.resume(done) }
  }

  // MARK: - The draft

  private mutating func open(_ position: PagedListPosition<ID>?, _ list: Parts) {
    let position = position ?? PagedListPosition(key: list.context.firstKey)
    begin(.top, since: nil, list)
    guard draft != nil else { return }
    guard let index = grid?.firstIndex(forKey: position.key) else {
      endDraft()
      failure = PaginatorError(.invalidKey, reason: "it is not one of the source's offsets or page numbers")
      failure?.key = position.key
      return
    }
    draft = SlotDraft(
      .position(position, index: index), isAutomatic: false, keepsOtherRows: true, tick: list.context.tick)
    draft?.triesCaches = !list.content.hasLoaded
  }

  private mutating func refreshInPlace(isAutomatic: Bool, _ list: inout Parts) {
    // A list that is on its way somewhere is refreshed there, and not where it was.
    let goal = failure == nil || !list.content.hasLoaded ? draft?.goal : nil
    begin(goal ?? (list.content.hasLoaded ? .readersRow : .top), since: list.context.now, list)
    if isAutomatic { draft?.isAutomatic = true }
    guard list.context.config.keepsRowsOnRefreshInPlace, case .readersRow = draft?.goal else { return }
    draft?.keepsOtherRows = true
    view.change(&list) { table, _ in table.markStale() }
  }

  /// With `start`, only pages requested since then will do.
  private mutating func begin(_ goal: SlotDraft<Item, ID>.Goal, since start: Date?, _ list: Parts) {
    let isOwed = owesDraft || draft?.isAutomatic == true
    endDraft()
    currency.noteActivity()
    if let start = start ?? (isOwed ? list.context.now : nil) { currency.noteChange(at: start) }
    do throws(PaginatorError) {
      if let problem = list.context.config.problem { throw PaginatorError(.invalidConfig, reason: problem) }
      if grid == nil { grid = try PageGrid(list.context.traits, pageSize: list.context.pageSize) }
      draft = SlotDraft(
        goal, isAutomatic: isOwed && list.content.hasLoaded, keepsOtherRows: false, tick: list.context.tick)
    } catch {
      failure = error
    }
  }

  private mutating func endDraft() {
    requests.cancelAll()
    if let debounce = debounce.take() { requests.dispatch.cancel(debounce) }
    (draft, failure, owesDraft, emptyPages) = (nil, nil, false, 0)
  }

  private mutating func add(_ reply: IndexedPage<Item, ID>) {
    draft?.add(reply)
    currency.noteReply(requestedAt: reply.page.requestedAt)
  }

  /// Begins a draft that is due, and loads or shows the one that there is. Returns true if it has shown one.
  private mutating func advanceDraft(_ grid: PageGrid, _ list: inout Parts) -> Bool {
    if draft == nil, list.content.hasLoaded {
      if owesDraft {
        refreshInPlace(isAutomatic: true, &list)
      } else if !currency.isRestless, view.showsStaleRows(list) {
        currency.noteChange(at: list.context.now)
        draft = SlotDraft(.readersRow, isAutomatic: true, keepsOtherRows: true, tick: list.context.tick)
      }
    }
    guard var draft = draft.take() else { return false }
    let survey = DraftSurvey(&draft, of: view, rowsPerPage: grid.rowsPerPage, list)
    self.draft = draft
    if survey.mosaic.disagreements > 0 { currency.noteChange(at: survey.newestRequest) }
    let guess = survey.guesses.map { $0..<$0 + 1 }.first {
      !survey.isLoaded($0) && requests.state(of: $0).error == nil
    }
    let isInView = survey.inView.allSatisfy(survey.isLoaded) && !draft.replies.isEmpty
    // The pages ahead that were asked for at once are worth waiting for, but later ones could go on for ever.
    let ahead = survey.ahead.filter { _ in !currency.isRestless }
    let awaitsPages = ahead.contains { requests.isLoading(in: $0, since: draft.firstTick) }
    if isInView, guess == nil, !awaitsPages {
      adopt(draft, survey, &list)
      return true
    }
    let failedGuesses = survey.guesses.map { $0..<$0 + 1 }.filter { requests.state(of: $0).error != nil }
    let wanted = survey.inView + ahead + (isInView ? failedGuesses + [guess].compactMap { $0 } : [])
    requests.load(
      wanted.map { ($0, true) }, grid: grid, savedStart: draft.savedStart, loadedEnd: survey.loadedEnd,
      policy: { [draft, view, currency, list] span in
        // An old page is better than a placeholder, but would hide the failure to renew a row.
        let hasPlaceholders = span.lowerBound < view.table.count && view.table.blocks(in: span).isEmpty
        let isNew = !draft.isRefresh && hasPlaceholders || !list.content.hasLoaded
        return draft.triesCaches ? .cacheOnly : currency.policy(servesStale: isNew, context: list.context)
      }, context: list.context)
    failure = survey.inView.lazy.compactMap { [requests] in requests.state(of: $0).error }.first
    return false
  }

  private mutating func adopt(
    _ draft: SlotDraft<Item, ID>, _ survey: DraftSurvey<Item, ID>, _ list: inout Parts
  ) {
    (self.draft, failure) = (nil, nil)
    requests.forgetFailures()
    if view.adopt(draft, survey, &list) {
      currency.noteChange(at: draft.replies.first?.page.requestedAt ?? .distantPast)
    }
    currency.noteDraftShown()
    newest = survey.inView.first ?? newest
  }
}
