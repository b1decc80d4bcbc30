import Foundation
import Testing

@testable import ReleaseKit

/// What apps get of the small modules, as those gain API, resources and siblings.
struct ModuleTests {
  func app(in checkout: Checkout, pinning pins: [String: Version], source: String) throws -> App {
    try App(
      in: checkout, packages: pins.map { (checkout.published($0).folder, $1) },
      products: ["Feed": "paginator-feed"],
      source: "import Feed\n" + source)
  }

  @Test func pinsResolveOnlyToModulesThatHaveTheAPIInUse() throws {
    let checkout = try Checkout.chain()
    try checkout.addToCore("public func wave() -> String { \"wave\" }")
    try checkout.edit("Modules/feed/Sources/Feed/Feed.swift", "hello()", "wave()")
    try checkout.commitWithNote()
    #expect(checkout.run("release", "core=minor", "feed=patch", "--out", checkout.out.path).passes())

    let lowest = ["feed": Version(1, 0, 1), "core": Version(1, 1, 0)]
    #expect(try app(in: checkout, pinning: lowest, source: "print(top())").swift("run").output == "wave\n")
    let tooOld = try app(
      in: checkout, pinning: ["feed": Version(1, 0, 1), "core": Version(1, 0, 0)], source: "")
    #expect(try tooOld.swift("package", "resolve").errors.contains("could not be resolved"))
    let pins = ["paginator-feed": "1.0.1", "paginator-list": "1.0.1", "paginator-core": "1.0.0"]
    #expect(try checkout.check(pins: pins).fails(saying: "list 1.0.1 requires core 1.1.0"))
  }

  @Test func newModuleWaitsForTheNextReleaseAndShipsItsResource() throws {
    let checkout = try Checkout.small()
    try checkout.addFeedTarget()
    try checkout.edit("Package.swift", #"Sources/Feed")"#, #"Sources/Feed", resources: [.copy("top.txt")])"#)
    try checkout.write(
      "Modules/feed/Sources/Feed/Feed.swift",
      """
      import Foundation
      public func top() throws -> String {
        try String(contentsOf: Bundle.module.url(forResource: "top", withExtension: "txt")!, encoding: .utf8)
      }
      """)
    try checkout.changeBOM {
      $0.modules.append(
        .init(
          name: "feed", version: .unreleased, product: "Feed",
          requires: ["list": Version(1, 0, 0).compatibleRange]))
    }
    #expect(
      checkout.run("check-compatibility").fails(saying: "The resource Modules/feed/Sources/Feed/top.txt"))
    try checkout.write("Modules/feed/Sources/Feed/top.txt", "news")
    #expect(checkout.run("check-compatibility").fails(saying: "feed is new", "declare \"feed: minor\""))
    try checkout.declare("feed: minor")
    try checkout.commit()
    #expect(checkout.run("check-compatibility", "--lowest").passes(saying: "would release feed 1.0.0."))
    #expect(checkout.run("api-diff").passes(saying: "feed: not released yet"))

    #expect(checkout.run("release", "--out", checkout.out.path).passes())
    #expect(try checkout.git("tag", "--list", "feed/*") == "feed/1.0.0")
    let app = try app(in: checkout, pinning: ["feed": Version(1, 0, 0)], source: "print(try top())")
    #expect(try app.swift("run").output == "news\n")

    let (table, version) = (try (checkout.root / VersionTable.path).text(), try checkout.bom().version)
    #expect(table.contains("| BOM | core | feed | list |"))
    #expect(table.contains("| \(version) | 1.0.0 | 1.0.0 | 1.0.0 |\n| 2020.1.0 | 1.0.0 | – | 1.0.0 |"))
    #expect(try checkout.published("bom")("show", "main:README.md") == table.trimmed)
    try checkout.edit(VersionTable.path, "| \(version) |", "| |")
    #expect(checkout.run("check-compatibility").fails(saying: "does not list BOM \(version)"))
  }

  @Test func releaseRunsTheLastReleasesTestsUnlessWaived() throws {
    let checkout = try Checkout.small()
    try checkout.edit(
      "Package.swift", "targets: [\n", #"targets: [.testTarget(name: "CoreTests", dependencies: ["Core"]),"#)
    try checkout.write(
      "Tests/CoreTests/Public.swift",
      """
      import Core
      import Testing
      @Test func counts() { #expect(count() == 1) }
      @Test func countsAtAll() { #expect(count() > 0) }
      """)
    try checkout.write(
      "Tests/CoreTests/Internal.swift",
      "@testable import Core\nenum Internal { static let name = helper(\"\") }\n")
    try checkout.write("Tests/CoreTests/Borrower.swift", "let borrowed = Internal.name\n")
    try checkout.git("add", "--all")
    try checkout.git("commit", "--quiet", "--amend", "--no-edit")

    try checkout.editCore("helper", "assistant")
    try checkout.editCore("Int { 1 }", "Int { 0 }")
    try checkout.edit("Tests/CoreTests/Public.swift", "== 1", "== 0")
    let waiver =
      #"{"tests": [{"release": "2020.1.0", "test": "counts", "reason": "It counted one too many."}]}"#
    try checkout.write(Waivers.fileName, waiver)
    try checkout.commitWithNote()
    let refused = checkout.run("release", "core=patch")
    #expect(refused.fails(saying: "The tests of 2020.1.0 fail", "countsAtAll()", "waive it"))
    #expect(!refused.description.contains("counts()"))
    #expect(try checkout.git("tag") == "")

    try checkout.editCore("Int { 0 }", "Int { 2 }")
    try checkout.commit()
    #expect(
      checkout.run("release", "core=patch").passes(saying: "is waived: It counted one", "2020.1.0 pass"))
  }
}
