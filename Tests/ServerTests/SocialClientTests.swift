import Foundation
import PaginatorAccount
import TestSupport
import Testing

@testable import Samples

/// The sample has no way to take a clock, so these wait for what its actions report.
@Suite(.needsServers, .timeLimit(.minutes(3))) struct SocialClientTests {
  let folder: ScratchFolder
  let server: MastodonFeed

  init() async throws {
    folder = try ScratchFolder()
    server = try await MastodonFeed(rows: 0)
    for number in 1...30 {
      try await server.call(
        "POST", "statuses", as: ["ann", "bob", "cy"][number % 3], ["status": "\(number)"])
    }
  }

  func client(_ user: String) throws -> SocialClient {
    try SocialClient(server: server.url(""), user: user, token: user, in: folder.url)
  }

  func started<Item>(_ list: PagedList<Item, String>) async -> PagedList<Item, String> {
    await list.start()
    return list
  }

  func draft(_ text: String) -> Toot {
    Toot(id: UUID().uuidString, account: Person(id: "ann", name: ""), content: text)
  }

  func sendAll(of client: SocialClient) async {
    await client.account.resume()
    for await actions in client.account.savedActionUpdates where actions.allSatisfy({ $0.state == .refused })
    { break }
  }

  @Test func whatIsDoneOfflineShowsEverywhereOutlastsARelaunchAndReachesTheServer() async throws {
    let own: Toot
    let post = draft("written offline")
    do {
      own = try await server.toots("accounts/ann/statuses", as: "ann")[0]
      try await server.call("POST", "statuses/\(own.id)/favourite", as: "bob")
      try await server.call("POST", "statuses/\(own.id)/favourite", as: "cy")
      let ann = try client("ann")
      let home = await started(ann.home)
      for list in [ann.profile("ann"), ann.bookmarks] { await list.start() }
      await ann.notices.start()

      try await server.setOnline(false)
      let rows = home.snapshot.items
      try await ann.account.send(Like(toot: own.id, isOn: true))
      try await ann.account.send(Bookmark(toot: rows[1]))
      try await ann.account.send(Delete(toot: rows[3].id))
      try await ann.account.send(Mute(person: "bob"))
      try await ann.account.send(Publish(draft: post))
      try await ann.account.send(Like(toot: post.id, isOn: true))
      try await ann.account.suspend()
    }

    let ann = try client("ann")
    let (home, profile) = await (started(ann.home), started(ann.profile("ann")))
    let (bookmarks, notices) = await (started(ann.bookmarks), started(ann.notices))
    func checkScreens() {
      #expect(home.snapshot.items.prefix(4).map(\.content) == ["written offline", "30", "29", "26"])
      #expect(profile.snapshot.items.prefix(3).map(\.content) == ["written offline", "30", "24"])
      #expect(profile.snapshot.items.prefix(3).map(\.favourited) == [true, true, false])
      #expect(profile.snapshot.items[0].account.name == "ann")
      #expect(bookmarks.snapshot.items.map(\.content) == ["29"] && home.snapshot.items[2].bookmarked)
      #expect(
        notices.snapshot.items.map(\.account.id) == ["cy"]
          && notices.snapshot.items[0].status?.favourited == true)
    }
    checkScreens()
    #expect(try await ann.account.savedActions().count == 6)

    try await server.setOnline(true)
    await sendAll(of: ann)
    for list in [home, profile, bookmarks] { await list.settled() }
    await notices.settled()
    checkScreens()
    #expect(try await ann.account.savedActions().isEmpty)
    #expect(try await server.toots("timelines/home", as: "ann").starts(with: home.snapshot.items.prefix(4)))
  }

  @Test func newPostsAreStagedAndANewNameShowsInOldRows() async throws {
    let ann = try client("ann")
    let home = await started(ann.home)
    home.itemAppeared(home.snapshot.items[12].id)
    for text in ["a", "b"] { try await server.call("POST", "statuses", as: "bob", ["status": text]) }
    await ann.account.resume()
    #expect(home.snapshot.stagedCount == 2 && home.snapshot.items[0].content == "30")
    home.revealStaged()
    #expect(home.snapshot.items[0].content == "b")

    try await server.call("PATCH", "accounts/update_credentials", as: "bob", ["display_name": "Robert"])
    await ann.profile("bob").start()
    #expect(Set(home.snapshot.items.map(\.account.name)) == ["ann", "Robert", "cy"])
  }

  @Test func aRefusedPostLeavesTheListAndKeepsItsText() async throws {
    let ann = try client("ann")
    let home = await started(ann.home)
    let post = draft(String(repeating: "x", count: 501))
    try await ann.account.send(Publish(draft: post))
    await sendAll(of: ann)
    let refused = try #require(await ann.account.savedActions().first)
    #expect((refused.action as? Publish)?.draft == post && refused.error?.httpStatus == 422)
    #expect(home.snapshot.items[0].content == "30")
  }

  @Test func twoAccountsShareNothingAndALogoutEndsOnlyOne() async throws {
    let (ann, bob) = (try client("ann"), try client("bob"))
    let (annsHome, bobsHome) = await (started(ann.home), started(bob.home))
    try await server.setOnline(false)
    try await ann.account.send(Publish(draft: draft("never sent")))
    try await bob.account.send(Like(toot: bobsHome.snapshot.items[0].id, isOn: true))
    #expect(
      !annsHome.snapshot.items.contains(where: \.favourited) && bobsHome.snapshot.items[0].content == "30")

    try await ann.account.logOut()
    try await server.setOnline(true)
    for client in [try client("ann"), bob] { await sendAll(of: client) }
    let newest = try await server.toots("timelines/home", as: "bob")[0]
    #expect(newest.content == "30" && newest.favourited && annsHome.snapshot.items.isEmpty)
    try await bob.account.logOut()
    #expect(folder.files.filter { ["page", "json"].contains($0.pathExtension) }.isEmpty)
  }
}
