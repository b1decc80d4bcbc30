import Foundation
import Testing

@testable import ReleaseKit

struct PendingChangeTests {
  let checkout: Checkout

  init() throws { checkout = try .chain() }

  func addWave(to module: String) throws {
    try checkout.write(
      "Modules/\(module)/Sources/\(module.capitalized)/Wave.swift", "public func wave() -> String { \"\" }\n")
  }

  func useWaveInFeed() throws {
    try checkout.edit("Modules/feed/Sources/Feed/Feed.swift", "hello()", "wave()")
  }

  func checkLowest() -> Checkout.Run { checkout.run("check-compatibility", "--lowest") }

  @Test func declaredBumpMustCoverTheDifferenceFromTheLastRelease() throws {
    try addWave(to: "core")
    try checkout.declare("core: patch\nlist: minor")
    #expect(checkout.run("api-diff").fails(saying: "next BOM has 1.0.1", "declare \"core: minor\""))
    try checkout.declare("core: minor")
    try checkout.commit()
    try checkout.edit("Modules/core/Sources/Core/Wave.swift", "wave()", "wave(times: Int)")
    #expect(checkout.run("api-diff").passes(saying: "added func wave(times", "with the pending bumps"))
    try checkout.editCore("public func count", "func count")
    #expect(checkout.run("api-diff").fails(saying: "core needs a major bump from 1.0.0"))
  }

  @Test func moduleMayUsePendingAPIAndIsReleasedWithRangesThatHaveIt() throws {
    try addWave(to: "core")
    try useWaveInFeed()
    try checkout.declare("core: patch\nfeed: minor")
    #expect(checkLowest().fails(saying: "feed does not build against core 1.0.0", "'wave'"))
    try checkout.declare("core: minor")
    try checkout.commit()
    let verdict = "feed builds against core 1.1.0, list 1.0.1"
    #expect(checkLowest().passes(saying: "would release core 1.1.0, feed 1.0.1, list 1.0.1", verdict))
    #expect(checkout.run("release").passes(saying: verdict))
    let bom = try checkout.bom()
    #expect(bom["list"]?.requires == ["core": Version(1, 1, 0)..<Version(2, 0, 0)])
    #expect(bom["feed"]?.requires == ["list": Version(1, 0, 1)..<Version(2, 0, 0)])
  }

  @Test func siblingsPendingPatchOffersNoNewAPI() throws {
    try addWave(to: "list")
    try useWaveInFeed()
    try checkout.declare("core: minor\nlist: patch")
    #expect(checkLowest().fails(saying: "feed does not build against core 1.1.0, list 1.0.1", "'wave'"))
  }

  @Test func rangesCatchUpWithAnEarlierRelease() throws {
    func versions(after releases: [String: Bump]...) throws -> String {
      let bom = releases.reduce(try checkout.bom()) { $0.bumped($1, on: Date()) }
      return "\(bom.modules.map(\.version).listed); \(bom["feed"]?.requires.values.listed ?? "")"
    }
    #expect(try versions(after: ["core": .minor]) == "1.1.0, 1.0.0, 1.0.0; 1.0.0..<2.0.0")
    #expect(try versions(after: ["core": .patch, "feed": .patch]) == "1.0.1, 1.0.1, 1.0.0; 1.0.0..<2.0.0")
    let caughtUp = "1.1.0, 1.0.1, 1.0.1; 1.0.1..<2.0.0"
    #expect(try versions(after: ["core": .minor], ["feed": .patch]) == caughtUp)
    #expect(try versions(after: ["core": .minor, "list": .patch], ["feed": .patch]) == caughtUp)
  }

  @Test func releaseTakesTheLargestBumpsAndEveryNoteOnce() throws {
    try checkout.declare("core: minor\nlist: patch", note: "Costs $1.\n\n## 9.9.9\nNo release.", as: "a")
    try checkout.declare("core: patch", note: "- One\n  more.\n- Two.", as: "b")
    try checkout.commitWithNote()
    #expect(checkout.run("release", "core=patch", "list=minor").passes(saying: "core 1.1.0, list 1.1.0"))
    #expect(
      try (checkout.root / "CHANGELOG.md").text().hasPrefix(
        """
        # Changelog

        ## \(try checkout.bom().version)

        core 1.1.0, list 1.1.0

        - Costs $1.

          ## 9.9.9
          No release.
        - One
          more.
        - Two.

        - A note.

        ## 2020.1.0
        """))
    #expect(try checkout.git("status", "--porcelain") + checkout.git("ls-files", "changes") == "")
    let release = checkout.git.resolve("HEAD")
    #expect(checkout.run("release").passes())
    #expect(checkout.git.resolve("HEAD") == release)
  }

  @Test func everyCommandNamesEachBadFileAndItsFault() throws {
    let files = [
      ("module.md", "---\nkore: minor\n---\nNote.", "names \"kore\", which is no module"),
      ("word.md", "---\ncore: huge\n---\nNote.", "gives core \"huge\", which is no bump"),
      ("nothing.md", "---\ncore: nothing\n---\nNote.", "gives core \"nothing\", which is no bump"),
      ("line.md", "---\ncore=minor\n---\nNote.", "has \"core=minor\" among its bumps"),
      ("twice.md", "---\ncore: major\ncore: patch\n---\nNote.", "names core twice"),
      ("silent.md", "---\ncore: minor\n---\n \n", "has no note"),
      ("bumpless.md", "---\n---\nNote.", "does not begin with its bumps"),
      ("unfenced.md", "core: minor\n\nNote.", "does not begin with its bumps"),
      ("empty.md", "", "does not begin with its bumps"),
      ("change.txt", "---\ncore: minor\n---\nNote.", "is not a .md file"),
    ]
    for (name, text, _) in files { try checkout.write("changes/\(name)", text) }
    try checkout.write("changes/.DS_Store", "")
    try Data([0x63, 0xE9, 0x0A]).write(to: checkout.root / "changes/latin.md")
    try checkout.commit()
    for command in ["check-compatibility", "api-diff", "release"] {
      let run = checkout.run(command)
      #expect(run.fails(saying: "\(files.count + 1) problems", "changes/latin.md is not UTF-8"))
      for (name, _, fault) in files { #expect(run.fails(saying: "changes/\(name) \(fault)")) }
    }
  }

  @Test func readsAFileSavedOnWindows() throws {
    let text = "\u{FEFF}---\r\ncore: minor \r\n---\r\n\r\nCafé\r\nau lait.\r\n"
    try checkout.declare("core: patch")
    for encoding in [String.Encoding.utf8, .utf16LittleEndian, .utf16BigEndian] {
      try #require(text.data(using: encoding)).write(to: checkout.root / "changes/change.md")
      let changes = try ReleasePlan(after: checkout.bom(), in: Project(root: checkout.root)).changes
      #expect(changes.map(\.bumps) == [["core": .minor]] && changes.map(\.note) == ["Café\nau lait."])
    }
  }
}
