import Foundation
import PaginatorAccount
import PaginatorTesting
import TestSupport

/// What waiting actions and embedded items cost an account on disk, as they grow.
struct OfflineBenchmarks {
  struct Author: Codable, Identifiable, Sendable {
    let id: Int
    var name = ""
  }

  struct Story: Codable, Identifiable, Sendable {
    let id: Int
    var author: Author
    var likes = 0
  }

  struct Like: PagedAction {
    let story: Int
    func show(in edits: PagedEdits) { edits.update(Story.self, story) { $0.likes += 1 } }
  }

  struct Publish: PagedAction {
    let draft: Int
    func show(in edits: PagedEdits) {
      edits.insertDraft(Story(id: draft, author: Author(id: 0)), into: ["home"], at: .start)
    }
  }

  enum Mix: String, CaseIterable {
    case likes = "likes of different rows"
    case posts = "posts, each liked as a draft"
    /// We lose here: each edit of a row makes all of its pending ones again.
    case oneRow = "likes of one row"

    func action(_ number: Int) -> any PagedAction {
      switch self {
      case .likes: Like(story: number)
      case .posts: number % 2 == 0 ? Publish(draft: -number - 1) : Like(story: -number)
      case .oneRow: Like(story: 0)
      }
    }
  }

  func run() async throws -> [Comparison] {
    var comparisons: [Comparison] = []
    for mix in Mix.allCases {
      var runs: [(many: [Double], few: [Double])] = []
      for _ in 0..<5 { runs.append((try await costs(of: 1000, mix), try await costs(of: 100, mix))) }
      for (index, work) in ["saving", "reopening", "sending"].enumerated() {
        let medians = (median(runs.map { $0.many[index] }), median(runs.map { $0.few[index] }))
        comparisons.append(
          Comparison(
            "\(work) 1000 \(mix.rawValue) against 100", medians, unit: "ms", atMost: mix == .oneRow ? nil : 15
          ))
      }
    }
    let few = try await renaming(heldBy: 20, of: 2000)
    return comparisons + [
      Comparison(
        "renaming the author of 20 rows, among 20,000 against 2,000",
        (try await renaming(heldBy: 20, of: 20_000), few), unit: "µs", atMost: 2),
      Comparison(
        "renaming the author of 200 rows against 20, among 20,000",
        (try await renaming(heldBy: 200, of: 20_000), try await renaming(heldBy: 20, of: 20_000)), unit: "µs",
        atMost: 15),
    ]
  }

  private func home(of account: PagedAccount, rows: Int, authors: Int) -> PagedListOf<Story> {
    account.embed(\Story.author)
    let source = CollectionDataSource((0..<rows).map { Story(id: $0, author: Author(id: $0 % authors)) })
    let list = account.list("home", source)
    list.perform(.start)
    return list
  }

  /// To save, to reopen and to send, in milliseconds.
  private func costs(of count: Int, _ mix: Mix) async throws -> [Double] {
    let scratch = try ScratchFolder()
    let (isOnline, sent) = (Box(false), Box(0))
    var clock = ManualPaginatorClock(mode: .stepped)
    @Sendable func take() throws -> Int {
      guard isOnline.value else { throw offline }
      sent.value += 1
      return sent.value
    }
    func launch() throws -> (account: PagedAccount, home: PagedListOf<Story>) {
      clock = ManualPaginatorClock(now: clock.now + 1, mode: .stepped)
      let account = try PagedAccount(id: "me", in: scratch.url, clock: clock)
      account.handle(Like.self) { _, _ in _ = try take() }
      account.handle(Publish.self) { _, _ in Story(id: try take() + 1_000_000, author: Author(id: 0)) }
      defer { clock.settle() }
      return (account, home(of: account, rows: 1000, authors: 10))
    }

    var app = try launch()
    let saving = await time {
      for number in 0..<count { app.account.send(mix.action(number)) { _ in } }
      clock.settle()
    }
    let reopening = try await time { app = try launch() }
    isOnline.value = true
    let sending = await time {
      app.account.resume {}
      clock.settle()
    }
    guard sent.value == count, app.home.snapshot.hasLoaded else { throw WrongResult() }
    return [saving, reopening, sending].map { $0 / 1e6 }
  }

  /// In microseconds.
  private func renaming(heldBy holders: Int, of rows: Int) async throws -> Double {
    let clock = ManualPaginatorClock(mode: .stepped)
    let account = try PagedAccount(id: "me", in: InMemoryAccountStore(), clock: clock)
    let list = home(of: account, rows: rows, authors: rows / holders)
    for _ in 0..<rows / 20 {
      clock.settle()
      list.perform(.loadNext)
    }
    clock.settle()
    var costs: [Double] = []
    for round in 0..<51 {
      costs.append(await time { account.items(Author.self).update(7) { $0.name = "\(round)" } })
    }
    guard list.snapshot.items.count(where: { $0.author.name == "50" }) == holders else { throw WrongResult() }
    return median(costs) / 1e3
  }
}
