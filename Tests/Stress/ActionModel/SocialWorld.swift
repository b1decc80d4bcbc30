import Foundation
import PaginatorAccount
import TestSupport

/// Its `news` rises whenever its owner changes it elsewhere. It is not `Equatable`, and a story is.
struct Author: Codable, Identifiable, Sendable {
  let id: Int
  var name = 0
  var news = 0
}

/// Drafts have negative IDs.
struct Story: Codable, Identifiable, Equatable, Sendable {
  let id: Int
  var author: Author
  var mark = 0
  var votes = 0
  var quotes: [Story] = []

  var withNested: [Story] { [self] + quotes.flatMap(\.withNested) }

  static func == (left: Story, right: Story) -> Bool {
    [left.id, left.mark, left.votes, left.author.id, left.author.name, left.author.news]
      == [right.id, right.mark, right.votes, right.author.id, right.author.name, right.author.news]
      && left.quotes == right.quotes
  }
}

struct Mention: Codable, Identifiable, Sendable {
  let id: Int
  var story: Story?
}

enum Deed: Codable, Equatable, Sendable {
  case mark(story: Int, Int)
  /// Made twice, it would count twice.
  case vote(story: Int)
  case rename(author: Int, Int)
  case publish(draft: Int, quoting: Int?)
  case delete(story: Int)

  /// The story that it needs.
  var story: Int? {
    switch self {
    case .mark(let id, _), .vote(let id), .delete(let id), .publish(_, let id?): id
    case .rename, .publish: nil
    }
  }

  var draft: Int? {
    if case .publish(let id, _) = self { id } else { nil }
  }

  func show(in edits: PagedEdits) {
    switch self {
    case .mark(let id, let mark): edits.update(Story.self, id) { $0.mark = mark }
    case .vote(let id): edits.update(Story.self, id) { $0.votes += 1 }
    case .rename(let id, let name): edits.update(Author.self, id) { $0.name = name }
    case .delete(let id): edits.remove(Story.self, id)
    case .publish(let id, let quote):
      for list in ["home", "own"] {
        edits.insertDraft(Story(id: id, author: Author(id: 0)), into: [list], at: .start)
      }
      if let quote { edits.dependOn(Story.self, quote) }
    }
  }
}

/// Its handler returns nothing.
struct PlainDeed: PagedAction {
  let deed: Deed
  func show(in edits: PagedEdits) { deed.show(in: edits) }
}

/// Its handler returns the server's story.
struct AnsweredDeed: PagedAction {
  let deed: Deed
  func show(in edits: PagedEdits) { deed.show(in: edits) }
}

/// What the server has. Author 0 is the user.
struct SocialWorld {
  struct Row {
    let author: Int
    var mark = 0
    var votes = 0
    let quote: Int?
  }

  var authors = (0..<3).map { Author(id: $0) }
  /// The first two quote each other.
  var rows = Dictionary(
    uniqueKeysWithValues: (1...12).map {
      ($0, Row(author: $0 % 3, quote: $0 == 1 ? 2 : $0 % 2 == 0 ? $0 / 2 : nil))
    })
  private(set) var lastID = 12

  /// It cuts nesting off, as real servers do.
  func story(_ id: Int, depth: Int = 2) -> Story? {
    rows[id].map { row in
      let quote = depth > 0 ? row.quote.flatMap { story($0, depth: depth - 1) } : nil
      return Story(
        id: id, author: authors[row.author], mark: row.mark, votes: row.votes,
        quotes: quote.map { [$0] } ?? [])
    }
  }

  func stories(isOwn: Bool) -> [Story] {
    rows.keys.sorted(by: >).compactMap { story($0) }.filter { !isOwn || $0.author.id == 0 }
  }

  var mentions: [Mention] { (1...8).reversed().map { Mention(id: $0, story: story($0, depth: 1)) } }

  /// Gives the story that it concerns. A draft keeps its ID if `keepsDraftID`.
  @discardableResult mutating func apply(_ deed: Deed, keepsDraftID: Bool = false) -> Int? {
    switch deed {
    case .mark(let id, let mark): rows[id]?.mark = mark
    case .vote(let id): rows[id]?.votes += 1
    case .rename(let id, let name): authors[id].name = name
    case .delete(let id): rows[id] = nil
    case .publish(let draft, let quote):
      lastID += 1
      rows[keepsDraftID ? draft : lastID] = Row(author: 0, quote: quote)
      return lastID
    }
    return deed.story
  }
}
