import Foundation
import Testing

@testable import ReleaseKit

struct CompatibilityTests {
  let checkout: Checkout

  init() throws { checkout = try .small() }

  @Test(arguments: [
    ["BOM.json", "2020.1.0", "2020.01.0", "\"2020.01.0\" is malformed"],
    ["BOM.json", "2020.1.0", "2020.13.0", "\"2020.13.0\" is malformed"],
    ["BOM.json", "2020.1.0", "2019.12.0", "goes back from 2020.1.0"],
    ["BOM.json", "\"1.0.0\"}", "\"v1\"}", "core's version \"v1\" is malformed"],
    ["BOM.json", "\"1.0.0\"}", "\"0.9.0\"}", "core goes back"],
    ["BOM.json", "\"1.0.0\"}", "\"1.0.1\"}", "was released with other versions"],
    ["BOM.json", "\"1.0.0\"}", "\"1.0.1\"}", "does not tell of core at 1.0.1"],
    ["BOM.json", "\"1.0.0\"}", "\"2.0.0\"}", "does not admit the BOM's 2.0.0"],
    ["BOM.json", "\"1.0.0\"}", "\"1.0.0\", \"requires\": {\"list\": \"1.0.0..<2.0.0\"}}", "cycle"],
    ["BOM.json", "1.0.0..<2.0.0", "2.0.0..<1.0.0", "is malformed"],
    ["BOM.json", "1.0.0..<2.0.0", "1.0.0..<3.0.0", "other ranges"],
    ["BOM.json", "{\"core\": \"1", "{\"kore\": \"1", "kore, which is not in the BOM"],
    ["BOM.json", "\"requires\"", "\"needs\"", "has no range for it"],
    ["BOM.json", "\"list\"", "\"../list\"", "cannot name a module"],
    ["BOM.json", "\"List\"", "\"Lists\"", "product List is not in the BOM"],
    ["BOM.json", "\"List\"", "\"Lists\"", "has no product Lists"],
    ["BOM.json", "}}}}", "}}},", "not valid JSON"],
    ["BOM.json", "\"list\"", "list", "not valid JSON. Line 3"],
    ["BOM.json", "\"1.0.0\"}", "1}", "needs text in quotes at \"modules.core.version\""],
    ["BOM.json", "\"product\": \"Core\", ", "", "lacks \"product\" in \"modules.core\""],
    ["Package.swift", "dependencies: [\"Core\"], ", "", "does not depend on it"],
    ["Package.swift", "Sources/Core\"", "Sources/Core\", swiftSettings: [.define(\"X\")]", "would lose"],
    ["Package.swift", "Sources/List", "Sources/Lost", "Sources/Lost is missing"],
    ["CHANGELOG.md", "## 2020.1.0", "## Unreleased", "add the heading \"## 2020.1.0\""],
    ["CHANGELOG.md", "list 1.0.0", "list 1.1.0", "has list at 1.1.0, beyond"],
  ])
  func faultIsNamed(fault: [String]) throws {
    try checkout.edit(fault[0], fault[1], fault[2])
    #expect(checkout.run("check-compatibility").fails(saying: fault[3]))
  }

  @Test func everyProblemIsListedWithItsMend() throws {
    #expect(checkout.run("check-compatibility").passes(saying: "BOM 2020.1.0 is consistent"))
    try checkout.edit("BOM.json", "2020.1.0", "soon")
    try checkout.edit("CHANGELOG.md", ", list 1.0.0", "")
    try (checkout.root / "Modules/extra").makeFolder()
    let run = checkout.run("check-compatibility")
    #expect(run.fails(saying: "3 problems", "\"soon\"", "Modules/extra", "list at 1.0.0"))
    #expect(run.description.groups(of: "Mend: ").count == 3)
  }

  @Test func committingAFaultDoesNotHideIt() throws {
    try checkout.setCore(0, 9, 0)
    try checkout.commit()
    #expect(checkout.run("check-compatibility").fails(saying: "core goes back", "other versions"))
  }

  @Test func droppingASiblingsMajorIsAMajor() throws {
    try checkout.changeBOM {
      ($0.modules[0].version, $0.modules[1].version) = (Version(2, 0, 0), Version(1, 1, 0))
      $0.modules[1].requires["core"] = Version(2, 0, 0).compatibleRange
    }
    #expect(checkout.run("check-compatibility").fails(saying: "list 1.1.0 no longer offers the core"))
  }

  @Test(arguments: [String.Encoding.utf8, .utf16LittleEndian])
  func readsAFileSavedOnWindows(encoding: String.Encoding) throws {
    let file = checkout.root / "BOM.json"
    try ("\u{FEFF}" + file.text().replacingOccurrences(of: "\n", with: "\r\n")).data(using: encoding)?.write(
      to: file)
    try checkout.edit("CHANGELOG.md", "\n", "\r\n")
    #expect(checkout.run("check-compatibility").passes())
  }

  @Test func lowestSiblingsMustHaveWhatAModuleUses() throws {
    try checkout.addToCore("public func wave() -> String { \"\" }")
    try checkout.commitWithNote()
    #expect(checkout.run("release", "core=minor").passes())
    #expect(checkout.run("check-compatibility", "--lowest").passes(saying: "list builds against core 1.0.0"))
    try checkout.edit("Modules/list/Sources/List/List.swift", "greet(\"\")", "wave()")
    try checkout.commitWithNote()
    #expect(checkout.run("check-compatibility", "--lowest").fails(saying: "against core 1.0.0", "'wave'"))
    #expect(checkout.run("release", "list=patch").passes(saying: "list builds against core 1.1.0"))
  }

  @Test func pinsAreMatchedToABOM() throws {
    try checkout.commitWithNote()
    #expect(checkout.run("release", "core=minor").passes())
    try checkout.commitWithNote()
    #expect(checkout.run("release", "core=minor", "list=minor").passes())
    func check(_ core: String, _ list: String, _ others: [String: String] = [:]) throws -> Checkout.Run {
      try checkout.check(
        pins: ["paginator-core": core, "paginator-list": list, "other": "9.0.0"].merging(others) { $1 })
    }
    #expect(try check("1.0.0", "1.0.0").passes(saying: "match BOM 2020.1.0."))
    #expect(try check("1.2.0", "1.0.0").passes(saying: "match no BOM"))
    #expect(try check("1.0.0", "1.1.0").fails(saying: "requires core 1.2.0..<2.0.0", "or pin list 1.0.0"))
    #expect(try check("1.7.0", "1.0.0").fails(saying: "core 1.7.0 is not a known release"))
    #expect(try check("1.1.0", "1.0.0", ["paginator-bom": "2020.1.0"]).fails(saying: "has core 1.0.0"))
    #expect(try check("1.0.0", "1.0.0", ["swift-paginator": "2020.1.0"]).fails(saying: "one or the other"))
    #expect(try checkout.check(pins: ["swift-paginator": "2020.1.0"]).passes(saying: "match BOM 2020.1.0."))
    #expect(try checkout.check(pins: ["paginator-list": "1.0.0"]).fails(saying: "core, which is not pinned"))
    #expect(try checkout.check(pins: ["other": "1.0.0"]).fails(saying: "pins neither"))
  }

  @Test func mixOfTwoMajorsNamesThePinThatIsBehind() throws {
    try checkout.publish("core: major")
    let oldList = try checkout.check(pins: ["paginator-core": "2.0.0", "paginator-list": "1.0.0"])
    #expect(oldList.fails(saying: "pin list 2.0.0, or pin core 1.0.0."))
    let oldCore = try checkout.check(pins: ["paginator-core": "1.0.0", "paginator-list": "2.0.0"])
    #expect(oldCore.fails(saying: "pin core 2.0.0, or pin list 1.0.0."))
    #expect(try checkout.check(pins: ["paginator-core": "2.0.0", "paginator-list": "2.0.0"]).passes())
  }

  @Test(arguments: [
    (state: #""branch": "next", "revision": "abc123""#, kind: "the branch \"next\""),
    (state: #""revision": "abc123""#, kind: "the revision abc123"),
    (state: #""revision": "abc123", "version": "1.1.0-beta.2""#, kind: "the pre-release 1.1.0-beta.2"),
  ])
  func pinThatIsNoReleaseIsNamed(pin: (state: String, kind: String)) throws {
    try checkout.write(
      "app/Package.resolved", #"{"pins": [{"identity": "paginator-core", "state": {\#(pin.state)}}]}"#)
    #expect(
      checkout.run("check-compatibility", (checkout.root / "app").path).fails(
        saying: "is pinned to \(pin.kind),"))
  }

  @Test func pinsAreFoundInsideAnXcodeProject() throws {
    let pins = #"{"pins": [{"identity": "paginator-core", "state": {"version": "1.0.0"}}]}"#
    let check = { (path: String) in checkout.run("check-compatibility", (checkout.root / path).path) }
    try checkout.write("app/My App.xcodeproj/project.pbxproj", "")
    #expect(check("app").fails(saying: "has no Package.resolved"))
    try checkout.write("app/My App.xcodeproj/project.xcworkspace/xcshareddata/swiftpm/Package.resolved", pins)
    #expect(check("app").passes(saying: "match BOM 2020.1.0"))
    #expect(check("app/My App.xcodeproj").passes(saying: "match BOM 2020.1.0"))
    try checkout.write("app/All.xcworkspace/xcshareddata/swiftpm/Package.resolved", pins)
    #expect(check("app/All.xcworkspace").passes(saying: "match BOM 2020.1.0"))
    #expect(check("app").fails(saying: "several", "All.xcworkspace", "My App.xcodeproj"))
  }

  @Test func readsTheFirstFormatOfPinsAndRefusesOtherFiles() throws {
    let file = checkout.scratch.url / "Package.resolved"
    #expect(checkout.run("check-compatibility", file.path).fails(saying: "no such file"))
    try file.write(
      #"{"object": {"pins": [{"repositoryURL": "git@h:Paginator-Core.git", "state": {"version": "1.0.0"}}]}}"#
    )
    #expect(
      checkout.run("check-compatibility", checkout.scratch.url.path).passes(saying: "paginator-core 1.0.0"))
    try file.write("{}")
    #expect(checkout.run("check-compatibility", file.path).fails(saying: "not a Package.resolved"))
  }
}
