import PaginatorAsync

/// One request that a load makes.
struct Ask: Hashable {
  enum Purpose: Hashable {
    /// Whatever the caches have.
    case cached
    /// The page that a key leads to.
    case plain
    /// A page that is read anew, to see where rows are now. Each attempt is a request of its own.
    case check(attempt: Int)
  }

  let key: String
  let purpose: Purpose
  var wantsOverlap = false
}

/// The requests and replies of one step of a load.
///
/// A step is written as if replies came at once. Where it needs one that has not come, it throws `Waiting`,
/// and when that comes it runs again from its start. So it always sees the timeline as it is now, whatever
/// other loads have done.
final class Inquiry {
  struct Waiting: Error {}

  /// A request that is out.
  struct Flight {
    let ask: Ask
    let ticket: Int
    var request: PaginatorFetchRequest
    let sentInEvent: Int
    let sentAt: Duration
  }

  var flights: [Flight] = []
  /// What the last run has asked for, in order, that has no reply yet.
  private(set) var needed: [(ask: Ask, policy: PageCachePolicy)] = []
  /// Pages that are loading ahead for later steps.
  var ahead: Set<Ask> = []
  private var answers: [Ask: Result<Reply, PaginatorError>] = [:]
  private var used: Set<Ask> = []

  var replies: [Reply] { answers.values.compactMap { try? $0.get() } }

  func knows(_ ask: Ask) -> Bool { answers[ask] != nil || flights.contains { $0.ask == ask } }

  func reply(to ask: Ask, policy: PageCachePolicy) throws -> Reply {
    used.insert(ask)
    if let answer = answers[ask] { return try answer.get() }
    expect(ask, policy: policy)
    throw Waiting()
  }

  /// Has a page load beside the others, since the step is likely to need it.
  func expect(_ ask: Ask, policy: PageCachePolicy) {
    if answers[ask] == nil, !needed.contains(where: { $0.ask == ask }) { needed.append((ask, policy)) }
  }

  func beginRun() { needed = [] }

  func take(_ result: Result<Reply, PaginatorError>, for ask: Ask) {
    // A page that failed while nobody waited for it is asked for again.
    if case .failure = result, !needed.contains(where: { $0.ask == ask }) { return }
    answers[ask] = result
  }

  /// Forgets the step's replies, but for those that have loaded ahead.
  func endStep() {
    ahead.subtract(used)
    answers = answers.filter { ahead.contains($0.key) }
    used = []
    needed = []
  }
}
