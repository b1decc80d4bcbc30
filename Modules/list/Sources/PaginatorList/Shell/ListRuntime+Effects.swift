import Foundation
@_spi(Siblings) import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// How a list's effects are carried out, and how a reply gets back to its machine.
extension ListRuntime {
  private struct Fetch: Sendable {
    let ticket: Int
    var request: PaginatorFetchRequest
    let member: Member
    var sent: TableClock.Moment
    /// How many more times it may be sent, if its page turns out to lack an edit.
    var repeatsLeft = 2
  }

  func perform(
    _ effect: ListEffect, for member: Member, at moment: TableClock.Moment, home: (any PagedListHome<ID>)?
  ) {
    let paginator = member.paginator
    switch effect {
    case .fetch(let ticket, let request):
      send(Fetch(ticket: ticket, request: request, member: member, sent: moment))
    case .raise(let ticket, let request):
      switch paginator.state(key: request.key, pageSize: request.pageSize) {
      case .success, .error: break  // The reply has landed.
      case .loading, .absent:
        // A second fetch joins the first and lifts its request. The earlier reply uses the ticket up.
        let first = executions[ticket]
        send(Fetch(ticket: ticket, request: request, member: member, sent: moment))
        let both = [first, executions[ticket]]
        executions[ticket] = PaginatorExecution { for execution in both { execution?.cancel() } }
      }
    case .noteUse(let page):
      paginator.noteUse(of: PaginatorFetchRequest(key: page.key, pageSize: page.pageSize))
    case .wait(let ticket, let delay):
      executions[ticket] = paginator.clock.schedule(after: delay) { [weak self] in
        self?.send { state in
          self?.finish(ticket, state)
          state.machine.timerFired(ticket: ticket)
        }
      }
    case .recallPlace(let ticket):
      home?.recallPlace { [weak self] place in
        self?.send { $0.machine.receiveSavedPlace(place.map($0.content.destination), ticket: ticket) }
      }
    case .cancel(let ticket): executions.removeValue(forKey: ticket)?.cancel()
    case .resume: break
    }
  }

  private func finish(_ ticket: Int, _ state: State) {
    state.jobs.append { self.executions[ticket] = nil }
  }

  private func send(_ fetch: Fetch) {
    var request = fetch.request
    request.identity = identity
    request.asksForBatches = fetch.member.paginator.keyTraits.isBackfilled
    executions[fetch.ticket] = fetch.member.paginator.fetch(request) { [weak self] result in
      self?.receive(result, of: fetch)
    }
  }

  private func receive(_ result: Result<PaginatorPage<Item>, PaginatorError>, of fetch: Fetch) {
    send { [self] state in
      var result = result
      if case .success(let page) = result, fetch.member === state.member, Batch(key: page.key) == nil {
        guard let admitted = admit(page, of: fetch, state) else { return }
        result = .success(admitted)
      }
      finish(fetch.ticket, state)
      state.content.receive(result, ticket: fetch.ticket)
    }
  }

  /// Gives the page as the machine is to get it, or nil if it has to wait for saved edits or is asked for
  /// again.
  private func admit(_ given: PaginatorPage<Item>, of fetch: Fetch, _ state: State) -> PaginatorPage<
    Item
  >? {
    let feed = fetch.member.feed
    return feed.table.changing {
      if feed.waitForSavedEdits(of: given, then: { [weak self] in self?.receive(.success(given), of: fetch) })
      {
        return nil
      }
      if given.origin == .source { feed.isCacheable = given.values.isCacheable }
      let page = feed.dated(given, sent: fetch.sent)
      guard let revised = state.content.revised(page) else { return page }
      let mayAskAgain = !page.isStale && fetch.request.cachePolicy != .cacheOnly && fetch.repeatsLeft > 0
      guard !revised.isInDoubt || !mayAskAgain else {
        sendAgain(fetch, state)
        return nil
      }
      feed.saveEdits(in: revised, of: page)
      return page
    }
  }

  /// For a page that may lack an edit, as if the paginator had found it stale.
  private func sendAgain(_ fetch: Fetch, _ state: State) {
    var again = fetch
    again.repeatsLeft -= 1
    again.sent = fetch.member.table.clock.moment
    again.request.cachePolicy = .requested(noEarlierThan: state.machine.now)
    again.request.cachePolicy.servesStaleOnFailure = fetch.request.cachePolicy.servesStaleOnFailure
    state.jobs.append { [again] in
      if self.executions[again.ticket] != nil { self.send(again) }
    }
  }
}
