import Foundation
import PaginatorAccount

extension ActionModel {
  /// Every story on a screen, at any depth.
  var shownStories: [(story: Story, list: String, isStale: Bool)] {
    let lists =
      stories.sorted { $0.key < $1.key }.map {
        ($0.key, Array($0.value.snapshot.items), $0.value.snapshot.isStale || !$0.value.snapshot.hasLoaded)
      }
      + [("mentions", mentions?.snapshot.items.compactMap(\.story) ?? [], mentions?.snapshot.isStale == true)]
    return lists.flatMap { name, rows, isStale in rows.flatMap(\.withNested).map { ($0, name, isStale) } }
  }

  func check() throws {
    try checkNothingIsLost()
    try checkCopiesAgree()
    try checkValues()
    try checkRows()
  }

  /// A handler gets no draft's ID, and no action passes an earlier one that could be sent.
  func checkTurn(of call: SocialServer.Call) throws {
    guard let index = intents.firstIndex(where: { $0.key == call.key }) else {
      return try require(false, "an action that nobody made", "\(call.deed)")
    }
    let story = intents[index].deed.story.map { sentIDs[$0] ?? $0 }
    try require(call.deed.story == story && story ?? 0 >= 0, "a wrong ID is sent", "\(call.deed)")
    let passed = intents[..<index].filter { state(of: $0) == .waiting }
    try require(passed.isEmpty, "out of order", "\(call.deed) before \(passed.map(\.deed))")
  }

  func checkEnd() throws {
    let stuck = saved.value?.filter { $0.state != .refused && $0.state != .held }
    try require(stuck?.isEmpty == true, "actions are stuck", "\(stuck ?? [])")
    for (name, list) in stories {
      let (ids, wanted) = (
        list.snapshot.items.map(\.id), server.world.value.stories(isOwn: name == "own").map(\.id)
      )
      try require(
        wanted.starts(with: ids.filter { $0 > 0 }) || !list.snapshot.gaps.isEmpty, "wrong rows",
        "\(name) \(ids) \(wanted)")
    }
  }

  private func state(of intent: Intent) -> PagedSavedAction.State? {
    saved.value?.first { $0.id == intent.key }?.state
  }

  /// The actions that are to show, and that the server has not taken.
  private var unsent: [Deed] {
    intents.filter {
      ![nil, .refused, .held].contains(state(of: $0)) && $0.key.flatMap { server.taken.value[$0] } == nil
    }.map(\.deed)
  }

  /// The actions that the server has taken, though the app may not know.
  private var unanswered: [Deed] {
    intents.filter { state(of: $0) != nil && $0.key.flatMap { server.taken.value[$0] } != nil }.map(\.deed)
  }

  /// What the screens are to show. A draft that the app does not know to be sent is there under both of its IDs.
  private var expected: SocialWorld {
    var world = server.world.value
    for draft in unanswered.compactMap(\.draft) {
      world.rows[draft] = sentIDs[draft].flatMap { world.rows[$0] }
    }
    let drafts = Set((unanswered + unsent).compactMap(\.draft))
    for deed in unsent {
      let id = deed.story.map { drafts.contains($0) ? $0 : sentIDs[$0] ?? $0 } ?? 0
      switch deed {
      case .mark(_, let mark): world.apply(.mark(story: id, mark))
      case .vote: world.apply(.vote(story: id))
      case .delete: world.apply(.delete(story: id))
      case .rename, .publish: world.apply(deed, keepsDraftID: true)
      }
    }
    return world
  }

  private func checkNothingIsLost() throws {
    for intent in intents where !intent.isDiscarded && state(of: intent) == nil {
      try require(intent.key.flatMap { server.taken.value[$0] } != nil, "an action is lost", "\(intent.deed)")
    }
  }

  private func checkCopiesAgree() throws {
    let shown = shownStories.map(\.story)
    for copies in Dictionary(grouping: shown, by: \.id).values {
      try require(
        Set(copies.map { [$0.mark, $0.votes] }).count == 1, "copies of a story differ", "\(copies[0].id)")
    }
    for copies in Dictionary(grouping: shown.map(\.author), by: \.id).values {
      try require(
        Set(copies.map { [$0.name, $0.news] }).count == 1, "copies of an author differ", "\(copies)")
    }
  }

  private func checkValues() throws {
    let (world, shown) = (expected, shownStories)
    let knownAuthors = Set(shown.filter { $0.story.id > 0 && !$0.isStale }.map(\.story.author.id))
    let inAction = Set((unanswered + unsent).compactMap(\.story).map { sentIDs[$0] ?? $0 })
    for (story, list, isStale) in shown where !isStale {
      var detail: String { "\(story.id) in \(list): \(story.mark), \(story.votes), by \(story.author)" }
      guard let row = world.rows[story.id] else {
        return try require(false, "a story that is gone shows", detail)
      }
      try require(story.mark == row.mark, "a wrong mark", "\(detail), not \(row.mark)")
      // A draft's own copy of its author is all that the app has, until a page has come.
      let isAuthorKnown = knownAuthors.contains(story.author.id)
      try require(
        !isAuthorKnown || story.author.name == world.authors[story.author.id].name, "a wrong name", detail)
      // A page may have a vote that is pending. The count is asked for again once the story's last action has gone.
      let mayCountTwice = inAction.contains(story.id)
      try require(
        story.votes == row.votes || mayCountTwice && story.votes > row.votes, "a wrong count",
        "\(detail), not \(row.votes)")
    }
  }

  private func checkRows() throws {
    let world = expected
    for (name, list) in stories {
      let ids = list.snapshot.items.map(\.id)
      let drafts = intents.filter { ![nil, .refused, .held].contains(state(of: $0)) }.compactMap(\.deed.draft)
        .filter { world.rows[$0] != nil }
      try require(ids.filter { $0 < 0 } == drafts.reversed(), "wrong drafts", "\(name) \(ids), not \(drafts)")
      guard list.snapshot.hasLoaded, !list.snapshot.isStale, list.snapshot.gaps.isEmpty else { continue }
      let unknown = unanswered.compactMap(\.draft).compactMap { sentIDs[$0] }
      let lacking = world.rows.keys.filter {
        $0 > 12 && sentIDs.values.contains($0) && !unknown.contains($0) && !ids.contains($0)
      }
      try require(
        lacking.allSatisfy { $0 < ids.filter { $0 > 0 }.min() ?? .max }, "a sent story is missing",
        "\(name) \(ids) \(lacking)")
    }
  }
}
