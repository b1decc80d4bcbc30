import Foundation

/// Follows a feed's chain of keys, one page for each call of ``next(_:)``, prefetching a few pages ahead.
///
/// It fails rather than give a stale page, or miss a row by a slide that it can see.
///
/// The async sequences and the Combine publisher are built on it.
@_spi(Siblings) public final class PageWalk<Item: Sendable>: Sendable {
  /// Receives a page, nil at the end, or the failure that ends the walk.
  public typealias Reader = @Sendable (Result<PaginatorPage<Item>?, PaginatorError>) -> Void

  /// Two pages show that the feed has changed, so the older of them is being read again.
  private enum Recheck {
    case laterPage(since: Date)
    case earlierPage(holding: PaginatorPage<Item>)

    var policy: PageCachePolicy {
      switch self {
      case .laterPage(let date): .requested(noEarlierThan: date)
      case .earlierPage(let held): .requested(noEarlierThan: held.requestedAt)
      }
    }
  }

  /// What a reply leads to.
  private indirect enum Move {
    /// `given` is the page as the reader gets it.
    case follow(PaginatorPage<Item>, given: PaginatorPage<Item>)
    case fetch(key: String, Recheck?)
    case failSlide(before: PaginatorPage<Item>, invalidates: Bool)
  }

  private struct State {
    var nextKey: String?
    var lastPage: PaginatorPage<Item>?
    var recheck: Recheck?
    var followedKeys: Set<String> = []
    var emptyPages = 0
    var rowCount = 0
    var highestTotal: Int?
    var buffer: [PaginatorPage<Item>] = []
    var failure: PaginatorError?
    var readers: [Reader] = []
    /// The fetch for `nextKey`. Its number makes the reply to a replaced fetch harmless.
    var running: (number: Int, isAhead: Bool, relay: ExecutionRelay)?
    var lastNumber = 0
    /// A read-ahead that failed is not repeated until the reader asks for that page.
    var aheadHasFailed = false
    var isCancelled = false
  }

  /// A server that gives this many empty pages in a row, each with a new key, is taken to have no end.
  private static var maxEmptyPages: Int { 100 }

  private let paginator: any Paginator<Item>
  private let template: PaginatorFetchRequest
  private let traits: PageKeyTraits
  private let direction: PageDirection
  private let readAhead: Int
  private let state: Locked<State>
  private let observation = ExecutionRelay()

  /// Creates a walk that begins with `first`, and asks for later pages in the same way.
  /// `readAhead` is the number of pages to prefetch, from 0 to 100.
  public init(
    _ paginator: any Paginator<Item>, from first: PaginatorFetchRequest, direction: PageDirection,
    readAhead: Int
  ) {
    self.paginator = paginator
    self.direction = direction
    self.readAhead = readAhead
    template = first
    traits = paginator.keyTraits
    var start = State(nextKey: first.key, followedKeys: [first.key])
    if !(0...100).contains(readAhead) {
      start.nextKey = nil
      start.failure = PaginatorError(.invalidDepth, key: first.key, reason: "readAhead is \(readAhead)")
    }
    state = Locked(start)
    observation.attach(
      paginator.observe { [weak self] change in
        if change.kind == .purged { self?.stop(.purged) }
      })
  }

  deinit { observation.cancel() }

  /// Whether ``cancel()`` has been called.
  public var isCancelled: Bool { state.withLock { $0.isCancelled } }

  /// Asks for the next page. `reader` is called once, inline if the page has been read ahead.
  /// After the end or a failure, it gets nil.
  public func next(_ reader: @escaping Reader) {
    state.update { state, effects in
      state.readers.append(reader)
      advance(&state, &effects)
    }
  }

  /// Stops loading. The waiting or next reader gets `cancelled`.
  @Sendable public func cancel() { stop(.cancelled) }

  private func stop(_ code: PaginatorError.Code) {
    state.update { state, effects in
      guard !state.isCancelled else { return }
      effects.release((state.buffer, state.failure, state.recheck.take()))
      if let running = state.running.take() { effects.add(running.relay.cancel) }
      state.failure = PaginatorError(code, key: state.nextKey)
      state.isCancelled = code == .cancelled
      state.buffer = []
      state.nextKey = nil
      advance(&state, &effects)
    }
  }

  /// Answers the readers that can be answered, and starts the fetch that is due.
  private func advance(_ state: inout State, _ effects: inout Effects) {
    while !state.readers.isEmpty, !state.buffer.isEmpty || state.nextKey == nil {
      let reader = state.readers.removeFirst()
      let result: Result<PaginatorPage<Item>?, PaginatorError> =
        state.buffer.isEmpty
        ? state.failure.take().map(Result.failure) ?? .success(nil) : .success(state.buffer.removeFirst())
      effects.add {
        if self.readAhead > 0, case .success(let page?) = result {
          self.paginator.noteUse(of: PaginatorFetchRequest(key: page.key, pageSize: self.template.pageSize))
        }
        reader(result)
      }
    }
    guard let key = state.nextKey else { return }
    let isAhead = state.readers.isEmpty
    if isAhead, state.running != nil || state.aheadHasFailed || state.buffer.count >= readAhead { return }
    if state.running?.isAhead == false { return }

    var request = template
    request.key = key
    if isAhead {
      request.priority = min(template.priority, .medium)
      request.isPrefetch = true
    }
    // A reload would not join the read-ahead that it takes over from, which is just as fresh.
    if state.running != nil, let lastPage = state.lastPage {
      request.cachePolicy = template.cachePolicy.joiningCalls(since: lastPage.requestedAt)
    }
    request.cachePolicy = state.recheck?.policy ?? request.cachePolicy
    request.cachePolicy.servesStaleOnFailure = false
    state.lastNumber += 1
    let (number, relay, replaced) = (state.lastNumber, ExecutionRelay(), state.running?.relay)
    state.running = (number, isAhead, relay)
    effects.add { [request] in
      relay.attach(self.paginator.fetch(request) { self.receive($0, number: number) })
      // The new fetch has joined the request by now, so this raises its priority and does not cancel it.
      replaced?.cancel()
    }
  }

  private func receive(_ result: Result<PaginatorPage<Item>, PaginatorError>, number: Int) {
    let move = result.map(move(after:))
    state.update { state, effects in
      guard state.running?.number == number, let running = state.running.take() else { return }
      effects.release((state.lastPage, state.recheck, running))
      state.aheadHasFailed = false
      switch move {
      case .success(let move): make(move, &state, &effects)
      case .failure where running.isAhead: state.aheadHasFailed = true
      case .failure(let error): end(with: error, &state)
      }
      advance(&state, &effects)
    }
  }

  /// Follows the page if it joins the last one, and otherwise finds out whether it does. It reads the items' IDs, which is
  /// the app's code, so it runs outside the lock. The state that it goes by changes only with a reply or a stop.
  private func move(after page: PaginatorPage<Item>) -> Move {
    let (last, recheck, hasGivenTotal) = state.withLock {
      ($0.lastPage, $0.recheck, $0.rowCount >= $0.highestTotal ?? .max)
    }
    let asItIs = Move.follow(page, given: page)
    guard let last else { return asItIs }
    if case .earlierPage(let held) = recheck {
      let joint = PageJoint(earlier: last, later: held, direction: direction, traits: traits)
      // The cached pages before these have slid too, and would fail the next walk.
      if joint.missesRows(given: page) { return .failSlide(before: held, invalidates: true) }
      return .follow(held, given: joint.laterWithoutRepeats)
    }
    if direction == .backward, let whole = last.keyClosingGap(after: page) { return .fetch(key: whole, nil) }
    let joint = PageJoint(earlier: last, later: page, direction: direction, traits: traits)
    let hasGivenAll = page.cameEmpty && hasGivenTotal
    guard joint.showsChange, !hasGivenAll else { return asItIs }
    if joint.overlaps { return .follow(page, given: joint.laterWithoutRepeats) }
    guard template.cachePolicy.allowsSource else {
      return joint.totalLetsRowsSlipPast ? .failSlide(before: page, invalidates: false) : asItIs
    }
    if recheck == nil, page.requestedAt < last.requestedAt {
      return .fetch(key: page.key, .laterPage(since: last.requestedAt))
    }
    return .fetch(key: last.key, .earlierPage(holding: page))
  }

  private func make(_ move: Move, _ state: inout State, _ effects: inout Effects) {
    state.recheck = nil
    switch move {
    case .follow(let page, let given):
      follow(page, giving: given, &state)
    case .fetch(let key, let recheck):
      state.nextKey = key
      state.recheck = recheck
    case .failSlide(let page, let invalidates):
      if invalidates { effects.add(paginator.invalidate) }
      let reason = "rows have slid between two pages, and some would be missed"
      end(with: PaginatorError(.feedChanged, key: page.key, reason: reason), &state)
    }
  }

  private func end(with error: PaginatorError, _ state: inout State) {
    state.failure = error
    state.nextKey = nil
  }

  private func follow(_ page: PaginatorPage<Item>, giving given: PaginatorPage<Item>, _ state: inout State) {
    state.buffer.append(given)
    state.lastPage = page
    state.rowCount += given.content.count
    state.highestTotal = [state.highestTotal, page.totalCount].compactMap { $0 }.max()
    state.nextKey = page.key(toward: direction)
    state.emptyPages = page.cameEmpty ? state.emptyPages + 1 : 0
    let isEndless = state.emptyPages >= Self.maxEmptyPages
    if let key = state.nextKey, isEndless || !state.followedKeys.insert(key).inserted {
      let reason = isEndless ? "the \(Self.maxEmptyPages) pages before it were empty" : nil
      end(with: PaginatorError(.keyCycle, key: key, reason: reason), &state)
    }
  }
}
