import Foundation
import Testing

@testable import ReleaseKit

struct ReleaseTests {
  let checkout: Checkout

  init() throws { checkout = try .small() }

  func references(in folder: URL) throws -> [String] {
    try folder.subfolders.map { try Git(folder: folder / $0)("show-ref") }
  }

  @Test func tagsAndWritesTheSameEveryTime() throws {
    #expect(checkout.run("release", "--out", checkout.out.path).passes(saying: "nothing was pushed"))
    #expect(try checkout.git("tag").lines == ["2020.1.0", "core/1.0.0", "list/1.0.0"])
    #expect(try checkout.published("bom")("tag") == "2020.1.0")
    #expect(
      try checkout.published("list")("ls-tree", "-r", "--name-only", "1.0.0").lines == [
        "LICENSE", "Package.swift", "Sources/List/List.swift",
      ])
    try checkout.published("list")("fsck", "--strict")
    let first = try references(in: checkout.out)

    try checkout.editCore("helper", "assistant")
    try checkout.commit()
    #expect(
      checkout.run("release", "--out", checkout.out.path).passes(saying: "core has changed since 1.0.0"))
    #expect(try references(in: checkout.out) == first)

    try FileManager.default.removeItem(at: checkout.out)
    try checkout.git("tag", "--delete", "core/1.0.0")
    #expect(checkout.run("release", "--out", checkout.out.path).passes())
    #expect(try references(in: checkout.out) == first)
    #expect(checkout.git.commit(ofTag: "core/1.0.0") == checkout.git.resolve("HEAD~"))
  }

  @Test func bumpCommitsTheBOMAndTheChangelog() throws {
    try checkout.edit("CHANGELOG.md", "## 2020", "## Unreleased\n\n- Cheaper by $1.\n\n## 2020")
    try checkout.editCore("helper", "assistant")
    try checkout.commit()
    #expect(checkout.run("release", "list=minor").passes())
    let version = try checkout.bom().version
    #expect(
      try (checkout.root / "CHANGELOG.md").text()
        == "# Changelog\n\n## \(version)\n\ncore 1.0.1, list 1.1.0\n\n- Cheaper by $1.\n\n## 2020.1.0\n\ncore 1.0.0, list 1.0.0\n"
    )
    #expect(
      try checkout.git("tag", "--points-at", "HEAD").lines == ["\(version)", "core/1.0.1", "list/1.1.0"])
    #expect(try checkout.git("status", "--porcelain") == "")
    #expect(checkout.run("check-compatibility").passes())
  }

  @Test func majorBumpReachesTheModulesAbove() throws {
    try checkout.commitWithNote()
    #expect(checkout.run("release", "core=major").passes(saying: "core 2.0.0, list 2.0.0"))
    #expect(try checkout.bom()["list"]?.requires == ["core": Version(2, 0, 0)..<Version(3, 0, 0)])
  }

  @Test func calendarVersionCountsWithinAMonthAndNeverGoesBack() {
    let march = Date(timeIntervalSince1970: 1_583_020_800)
    let next = [Version(2020, 2, 4), Version(2020, 3, 0), Version(2020, 11, 0)].map {
      $0.nextCalendarVersion(on: march)
    }
    #expect(next.listed == "2020.3.0, 2020.3.1, 2020.11.1")
  }

  func expectNothingChanges(by run: () throws -> Bool) throws {
    let state = {
      try [checkout.git("show-ref"), checkout.git("status", "--porcelain")] + references(in: checkout.out)
    }
    let before = try state()
    #expect(try run())
    #expect(try state() == before)
  }

  @Test func dryRunChangesNothing() throws {
    try checkout.commitWithNote()
    try expectNothingChanges {
      checkout.run("release", "core=minor", "--dry-run", "--out", checkout.out.path)
        .passes(saying: "Would commit", "core/1.1.0", "paginator-core.git at 1.0.0, 1.1.0")
    }
    #expect(!checkout.out.exists)
  }

  @Test func releaseWithoutNotesIsRefused() throws {
    try expectNothingChanges { checkout.run("release", "core=patch").fails(saying: "has no notes") }
    try checkout.edit("CHANGELOG.md", "## 2020", "## Unreleased\n\n### Fixed\n\n-\n\n## 2020")
    try checkout.commit()
    try expectNothingChanges { checkout.run("release", "core=patch").fails(saying: "has no notes") }
  }

  @Test func dirtyTreeAndFailedChecksAreRefused() throws {
    try (checkout.root / "notes.txt").write("")
    try expectNothingChanges { checkout.run("release").fails(saying: "dirty", "notes.txt") }
    try checkout.editCore("case red", "case red, blue")
    try checkout.commitWithNote()
    try expectNothingChanges { checkout.run("release", "core=minor").fails(saying: "major bump") }
    try checkout.edit("CHANGELOG.md", "list 1.0.0", "")
    try checkout.commit()
    try expectNothingChanges { checkout.run("release").fails(saying: "CHANGELOG.md") }
  }

  @Test func versionThatBrokeItsPromiseIsNotPublishedLater() throws {
    try checkout.editCore("public func count", "func count")
    try checkout.setCore(1, 0, 1)
    try checkout.commit()
    let mistake = try checkout.git("rev-parse", "--short", "HEAD")
    try checkout.editCore("func count", "public func count")
    try checkout.changeBOM { ($0.version, $0.modules[0].version) = (Version(2020, 1, 1), Version(1, 1, 0)) }
    try checkout.edit("CHANGELOG.md", "## 2020", "## 2020.1.1\n\ncore 1.1.0\n\n## 2020")
    try checkout.commit()
    try expectNothingChanges { checkout.run("release").fails(saying: "core 1.0.1 needed a major", mistake) }
    try checkout.changeBOM { $0.withdrawn = [mistake] }
    try checkout.commitWithNote()
    #expect(checkout.run("release", "list=patch").passes())
    #expect(try checkout.git("tag", "--list", "core/*").lines == ["core/1.0.0", "core/1.1.0"])
    #expect(try checkout.bom().withdrawn == [mistake])
  }

  @Test func failedCommitLeavesTheFilesAsTheyWere() throws {
    try checkout.declare("list: patch")
    try checkout.commit()
    try checkout.git("config", "user.name", "")
    try expectNothingChanges { checkout.run("release", "core=patch").fails(saying: "empty ident") }
  }

  @Test func publishedTagNeverMoves() throws {
    let out = checkout.out.path
    try checkout.edit("CHANGELOG.md", "## 2020", "## Unreleased\n\n- A note.\n\n## 2020")
    try checkout.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    #expect(checkout.run("release", "--out", out).passes())
    try expectNothingChanges {
      checkout.run("release", "core=patch", "--out", out, "--base-url", "https://git.example").fails(
        saying: "a URL other than")
    }
    try checkout.editCore("helper", "assistant")
    try checkout.git("commit", "--quiet", "--all", "--amend", "--no-edit")
    try expectNothingChanges {
      checkout.run("release", "--out", out).fails(
        saying: "The tag core/1.0.0 is on", "paginator-core 1.0.0 is published with other sources")
    }
  }

  @Test func pushesOnlyWhenTold() throws {
    let host = checkout.scratch.url / "host"
    for name in ["root", "paginator-core", "paginator-list", "paginator-bom"] {
      try checkout.git("init", "--quiet", "--bare", (host / "\(name).git").path)
    }
    let (origin, core) = (Git(folder: host / "root.git"), Git(folder: host / "paginator-core.git"))
    try checkout.git("remote", "add", "origin", origin.folder.path)
    let (out, base) = ("--out=\(checkout.out.path)", "--base-url=\(host.absoluteString)")
    #expect(checkout.run("release", out, base).passes())
    #expect(checkout.run("release", out, base, "--push", "--dry-run").passes(saying: "Would push"))
    #expect(try origin("tag") + core("tag") == "")
    #expect(checkout.run("release", out, base, "--push").passes())
    try FileManager.default.removeItem(at: checkout.out)
    try checkout.commitWithNote()
    #expect(checkout.run("release", "core=patch", out, base, "--push").passes())
    #expect(try core("tag").lines == ["1.0.0", "1.0.1"] && origin("tag").contains("core/1.0.1"))
    #expect(origin.resolve("main") == checkout.git.resolve("HEAD"))

    try origin("tag", "core/1.0.2", "main")
    try checkout.commitWithNote()
    try expectNothingChanges {
      checkout.run("release", "core=patch", "--push").fails(saying: "core/1.0.2 is on")
    }
    try checkout.git("reset", "--quiet", "--hard", "HEAD~2")
    try expectNothingChanges {
      checkout.run("release", "list=patch", "--push").fails(saying: "this clone lacks")
    }
  }

  @Test func shallowCloneCannotRelease() throws {
    try (checkout.root / ".git/shallow").write(try checkout.git("rev-parse", "HEAD") + "\n")
    #expect(checkout.run("api-diff").passes(saying: "NOT checked"))
    #expect(checkout.run("release").fails(saying: "--unshallow"))
  }

  @Test(arguments: [
    ["core=huge", "--dry-run"], ["kore=minor", "--dry-run"], ["--force", "--dry-run"], ["--out", "--push"],
    ["--base-url", "https://git.example"], ["--out=x", "--base-url=../x"], ["core=minor", "core=patch"],
    ["--out=x", "--base-url=https://me:secret@git.example"],
  ])
  func wrongCommandLineIsRefused(arguments: [String]) {
    #expect(checkout.run("release", arguments[0], arguments[1]).status == 2)
  }
}
