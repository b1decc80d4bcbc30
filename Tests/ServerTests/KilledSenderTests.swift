import Foundation
import TestSupport
import Testing

@testable import Samples

/// A process of its own posts numbers, and likes each draft. It prints every action that `send` has accepted.
@Suite(.needsServers, .timeLimit(.minutes(10))) struct KilledSenderTests {
  let folder: ScratchFolder
  let server: MastodonFeed

  init() async throws {
    folder = try ScratchFolder()
    server = try await MastodonFeed(rows: 0)
  }

  func run(_ arguments: String...) async throws -> ProgramRun {
    try await ProgramRun(
      "store-process", ["actions", folder.url.path, server.url("api/v1/").absoluteString] + arguments)
  }

  @Test func noAcceptedActionIsLostOrAppliedTwiceOrOutOfOrder() async throws {
    var random = SeededRandom(seed: 1)
    var accepted: [Substring] = []
    for round in 1...200 {
      let killed = try await run("killed", "\(round * 100)", "\(random.int(below: 40_000))")
      #expect(killed.status == SIGKILL, "\(killed.errors)")
      accepted += killed.output.split(separator: "\n")
    }
    #expect(try await run("finish").output == "left: 0\n")

    let toots = try await server.toots("timelines/home", as: "ann").reversed()
    let numbers = toots.compactMap { Int($0.content) }
    let applied = toots.flatMap { ["post \($0.content)"] + ($0.favourited ? ["like \($0.content)"] : []) }
    #expect(numbers == Set(numbers).sorted())
    #expect(accepted.count > 200 && Set(applied).isSuperset(of: accepted.map(String.init)))
    // Some kills came between the server's taking a post and its file's going.
    #expect(try await server.repeatedKeyCount > 0)
  }

  @Test func aFullDiskMakesSendThrowWithNothingShownOrSent() async throws {
    #expect(try await run("full").output == "storeFailed, showing []\npost 2\nlike 2\nleft: 0\n")
    #expect(try await server.toots("timelines/home", as: "ann").map(\.content) == ["2"])
  }
}
