import Foundation
import Testing

@testable import ReleaseKit

/// Patches to an older release, pushed to repositories in a local folder.
struct HotfixTests {
  let checkout: Checkout
  let host: URL

  init() throws {
    checkout = try .small()
    host = checkout.scratch.url / "host"
    for name in ["root", "paginator-core", "paginator-list", "paginator-bom"] {
      try checkout.git("init", "--quiet", "--bare", (host / "\(name).git").path)
    }
    try checkout.git("remote", "add", "origin", hosted("root").folder.path)
  }

  func hosted(_ name: String) -> Git { Git(folder: host / "\(name).git") }

  /// Each run writes to a new folder, as the workflow does.
  @discardableResult
  func push(_ bumps: String) throws -> Checkout.Run {
    try checkout.declare(bumps, note: "A note on \(bumps).")
    try checkout.commit()
    return checkout.run(
      "release", "--out", try checkout.scratch.newFolder().path, "--base-url", "file://" + host.path, "--push"
    )
  }

  func branch(from version: Version) throws {
    try checkout.git("switch", "--quiet", "--force-create", "hotfix", "\(version)")
    try checkout.editCore("helper", "mended")
  }

  @Test func hotfixIsPublishedBelowTheLatestReleaseAndMainKnowsOfIt() throws {
    try #require(try push("core: minor").passes())
    let latest = try checkout.bom().version
    let published = hosted("paginator-core").resolve("main")
    try branch(from: Version(2020, 1, 0))
    let run = try push("core: patch")
    #expect(run.passes(saying: "BOM 2020.1.1 is released", "main has no commit like"), "\(run)")
    #expect(try hosted("paginator-core")("show", "1.0.1:Sources/Core/Core.swift").contains("mended"))
    #expect(hosted("paginator-core").resolve("main") == published)
    #expect(try hosted("paginator-bom")("tag").lines == ["2020.1.0", "2020.1.1", "\(latest)"])
    #expect(hosted("root").resolve("main") == checkout.git.resolve("main"))
    #expect(checkout.run("release").passes())

    try checkout.git("switch", "--quiet", "main")
    #expect(try checkout.bom().version == latest)
    #expect(
      try checkout.git("diff", "--name-only", "\(latest)").lines == ["CHANGELOG.md", VersionTable.path])
    #expect(
      try Project(root: checkout.root).changelog().releases.map(\.version).listed
        == "\(latest), 2020.1.1, 2020.1.0")
    #expect(try checkout.check(pins: ["paginator-core": "1.0.1"]).passes(saying: "match BOM 2020.1.1."))
    #expect(try push("core: patch").passes(saying: "core 1.1.1"))

    #expect(checkout.run("release", "--out", checkout.out.path, "--base-url", "file://" + host.path).passes())
    #expect(try checkout.published("core")("show-ref") == hosted("paginator-core")("show-ref"))
    #expect(try checkout.published("bom")("show-ref") == hosted("paginator-bom")("show-ref"))
  }

  @Test func hotfixWhoseNumberIsTakenComesJustBeforeThatRelease() throws {
    try #require(try push("core: minor").passes())
    let base = try checkout.bom().version
    try #require(try push("core: minor").passes())
    let latest = try checkout.bom().version
    try branch(from: base)
    try #require(try push("core: patch").passes())
    let hotfix = try checkout.bom().version
    #expect(base < hotfix)
    #expect(hotfix < latest)
    #expect(checkout.run("check-compatibility").passes())

    let app = try App(
      in: checkout, packages: [(hosted("paginator-bom").folder, hotfix)],
      products: ["PaginatorBOM": "paginator-bom"], source: "")
    #expect(try app.swift("package", "resolve").status == 0)
    try checkout.git("switch", "--quiet", "main")
    #expect(
      checkout.run("check-compatibility", app.folder.path).passes(
        saying: "paginator-core 1.1.1", "match BOM \(hotfix)."))
  }

  @Test func hotfixNumbersSortBetweenReleases() {
    let (base, next) = (Version(2026, 12, 0), Version(2026, 12, 1))
    let first = base.nextHotfixVersion(taken: [next])
    let second = first.nextHotfixVersion(taken: [next, first])
    #expect(
      [next, second, base, first].sorted().listed
        == "2026.12.0, 2026.12.1-hotfix.1, 2026.12.1-hotfix.2, 2026.12.1")
    #expect(Version("2026.12.1-hotfix.2") == second)
    #expect(
      ["1.0.1-hotfix.1", "2026.12.0-hotfix.1", "2026.12.1-hotfix.0", "2026.12.1.1"].compactMap(Version.init)
        == [])
  }

  @Test func hotfixThatWouldMisleadIsRefusedBeforeAnyPush() throws {
    try #require(try push("core: patch").passes())
    let before = try hosted("root")("show-ref")
    for (bumps, cause) in [
      ("core: patch", "core 1.0.1 is released already"), ("core: minor", "cannot give core a minor"),
      ("list: patch", "The latest BOM still has list 1.0.0"),
    ] {
      try branch(from: Version(2020, 1, 0))
      #expect(try push(bumps).fails(saying: cause))
    }
    #expect(try hosted("root")("show-ref") == before)
  }

  @Test func releaseFromABranchOfTheLatestMustBeMergedBeforeMainsNext() throws {
    try #require(try push("core: minor").passes())
    try branch(from: try checkout.bom().version)
    try #require(try push("core: patch").passes())
    try checkout.git("switch", "--quiet", "main")
    #expect(try push("list: minor").fails(saying: "merge"))
    try checkout.git("merge", "--quiet", "--no-edit", "hotfix")
    #expect(try push("list: patch").passes(saying: "list 1.0.1"))
  }

  @Test func nothingIsPushedIfOneRepositoryWouldRefuse() throws {
    try checkout.git("push", "--quiet", hosted("paginator-list").folder.path, "main")
    #expect(try push("core: minor").fails(saying: "paginator-list.git", "run this again"))
    #expect(try hosted("root")("for-each-ref") + hosted("paginator-core")("for-each-ref") == "")
  }
}
