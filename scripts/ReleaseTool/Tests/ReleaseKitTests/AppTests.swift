import Foundation
import Testing

@testable import ReleaseKit

/// Real apps on a real release of the library, by local git URLs.
@Suite(.serialized)
struct AppTests {
  /// Fetches a page, and with a store reads it back from there.
  static func source(importing module: String, hasStore: Bool) -> String {
    let store =
      "try PageDirectory(at: URL(fileURLWithPath: CommandLine.arguments[1]), maxBytes: 100_000).store(for: Int.self, scope: [])"
    return """
      import \(module)
      let paginator = CallbackPaginator(dataSource: CollectionDataSource(0..<9), store: \(hasStore ? store : "nil"))
      paginator.fetch(key: "0", pageSize: 3) { [paginator] _ in
        paginator.flush { _ in
          \(hasStore ? "paginator.trimMemory()" : "")
          paginator.fetch(key: "0", pageSize: 3, cachePolicy: .cacheOnly) { print((try? $0.get().content) ?? []); exit(0) }
        }
      }
      dispatchMain()
      """
  }

  /// One release of the library for all tests. `nonisolated(unsafe)` is guarded by the suite being serialized.
  nonisolated(unsafe) private static let shared = Result {
    let checkout = try Checkout.library()
    // A new module is in the next release, and may move its siblings on with it.
    let unreleased = try checkout.bom().modules.filter { $0.version == Version(0, 0, 0) }
    if !unreleased.isEmpty {
      try checkout.publish(unreleased.map { "\($0.name): minor" }.joined(separator: "\n"))
    }
    let first = try checkout.bom()
    try checkout.publish("core: minor")
    return (checkout, first, try checkout.bom())
  }

  let checkout: Checkout
  let first: BOM
  /// A BOM in which only core has moved on.
  let second: BOM

  init() throws { (checkout, first, second) = try Self.shared.get() }

  func pin(_ name: String, as bom: BOM) -> (URL, Version) {
    (checkout.published(name).folder, bom[name]?.version ?? bom.version)
  }

  func readmeSample() throws -> String {
    try #require((checkout.root / "README.md").text().groups(of: "(?s)```swift\n(.*?)```").first)[1]
  }

  @Test func accountBringsTheModulesThatItNeeds() throws {
    let app = try App(
      in: checkout, packages: [pin("account", as: first)],
      products: ["PaginatorAccount": "paginator-account"],
      source: try readmeSample())
    try app.expectToRunReadmeSample()
    #expect(checkout.run("check-compatibility", app.folder.path).passes(saying: "These work together"))
  }

  @Test func modulesArePinnedOneByOne() throws {
    let app = try App(
      in: checkout, packages: [pin("core", as: second), pin("store-file", as: first)],
      products: ["PaginatorFileStore": "paginator-store-file", "PaginatorCore": "paginator-core"],
      source: Self.source(importing: "PaginatorFileStore", hasStore: true))
    try app.expectToPage()
    #expect(try app.linksZlib())
    #expect(app.hasResource(named: "PrivacyInfo.xcprivacy"))
    #expect(
      checkout.run("check-compatibility", app.folder.path).passes(saying: "match BOM \(second.version)."))
  }

  @Test func coreAloneFetchesAndLinksNothingElse() throws {
    let app = try App(
      in: checkout, packages: [pin("core", as: first)], products: ["PaginatorCore": "paginator-core"],
      source: Self.source(importing: "PaginatorCore", hasStore: false))
    try app.expectToPage()
    #expect((app.folder / ".build/checkouts").subfolders == ["paginator-core"])
    #expect(try !app.linksZlib())
  }

  @Test func bomPackageForcesItsVersions() throws {
    let app = try App(
      in: checkout, packages: [pin("bom", as: first)], products: ["PaginatorBOM": "paginator-bom"],
      source: try readmeSample())
    try app.expectToRunReadmeSample()
    #expect(
      try Pin.all(at: app.folder).first { $0.package == "paginator-core" }?.version == first["core"]?.version)
    #expect(
      checkout.run("check-compatibility", app.folder.path).passes(saying: "match BOM \(first.version)."))
  }

  @Test func rootPackageIsPinnedByItsCalendarTag() throws {
    let app = try App(
      in: checkout, packages: [(checkout.root, first.version)],
      products: ["PaginatorAccount": "swift-paginator"],
      source: try readmeSample())
    try app.expectToRunReadmeSample()
    #expect(app.hasResource(named: "PrivacyInfo.xcprivacy"))
    #expect(
      checkout.run("check-compatibility", app.folder.path).passes(saying: "match BOM \(first.version)."))
  }
}
