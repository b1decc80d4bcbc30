import Foundation
import Testing

@testable import ReleaseKit

/// Real apps on a real release of the library, by local git URLs.
@Suite(.serialized)
struct AppTests {
  struct App {
    let folder: URL

    init(
      in checkout: Checkout, packages: [(url: URL, version: Version)], products: [String: String],
      source: String
    ) throws {
      folder = try checkout.scratch.newFolder()
      try (folder / "Sources/App").makeFolder()
      try (folder / "Sources/App/main.swift").write("import Foundation\n" + source)
      try (folder / "Package.swift").write(
        """
        // swift-tools-version: 6.1
        import PackageDescription
        let package = Package(
          name: "App", platforms: [.macOS(.v13)],
          dependencies: [\(packages.map { ".package(url: \(("file://" + $0.path).quoted), exact: \"\($1)\")" }.listed)],
          targets: [.executableTarget(name: "App", dependencies: [\(products.map { ".product(name: \($0.quoted), package: \($1.quoted))" }.listed)])])
        """)
    }

    /// SwiftPM's caches and fingerprints stay out of the user's home.
    func swift(_ command: String, _ arguments: String...) throws -> Program {
      let paths = [
        "--package-path", folder.path, "--cache-path", folder.path + "/cache", "--security-path",
        folder.path + "/security",
      ]
      return try Program(["swift", command] + paths + arguments)
    }

    func expectToPage() throws {
      let run = try swift("run", "App", (folder / "pages").path)
      #expect(run.output == "[0, 1, 2]\n", "\(run.errors)")
    }

    func linksZlib() throws -> Bool {
      try (folder / ".build/debug/App").data().range(of: Data("libz.".utf8)) != nil
    }
  }

  /// Fetches a page, and with a store reads it back from there.
  static func source(importing module: String, hasStore: Bool) -> String {
    let store =
      "try PageDirectory(at: URL(fileURLWithPath: CommandLine.arguments[1]), maxBytes: 9999).store(for: Int.self, scope: [])"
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

  let checkout: Checkout
  let first: BOM
  /// A BOM in which only core has moved on.
  let second: BOM

  init() throws {
    checkout = try .library()
    first = try checkout.bom()
    second = first.bumped(["core": .minor], on: Date())
  }

  func publish(_ bump: String) throws {
    try checkout.declare(bump)
    try checkout.commit()
    let run = checkout.run("release", "--out", checkout.out.path)
    try #require(run.passes(), "\(run)")
  }

  func pin(_ name: String, as bom: BOM) -> (URL, Version) {
    (checkout.published(name).folder, bom[name]?.version ?? bom.version)
  }

  @Test func modulesArePinnedOneByOne() throws {
    try publish("core: minor")
    let app = try App(
      in: checkout, packages: [pin("core", as: second), pin("store-file", as: first)],
      products: ["PaginatorFileStore": "paginator-store-file", "PaginatorCore": "paginator-core"],
      source: Self.source(importing: "PaginatorFileStore", hasStore: true))
    try app.expectToPage()
    #expect(try app.linksZlib())
    #expect(
      checkout.run("check-compatibility", app.folder.path).passes(saying: "match BOM \(second.version)."))
  }

  @Test func coreAloneFetchesAndLinksNothingElse() throws {
    try publish("core: minor")
    let app = try App(
      in: checkout, packages: [pin("core", as: first)], products: ["PaginatorCore": "paginator-core"],
      source: Self.source(importing: "PaginatorCore", hasStore: false))
    try app.expectToPage()
    #expect((app.folder / ".build/checkouts").subfolders == ["paginator-core"])
    #expect(try !app.linksZlib())
  }

  @Test func bomPackageForcesItsVersions() throws {
    try publish("core: minor")
    let app = try App(
      in: checkout, packages: [pin("bom", as: first)], products: ["PaginatorBOM": "paginator-bom"],
      source: Self.source(importing: "PaginatorFileStore", hasStore: true))
    try app.expectToPage()
    #expect(
      try Pin.all(at: app.folder).first { $0.package == "paginator-core" }?.version == first["core"]?.version)
    #expect(
      checkout.run("check-compatibility", app.folder.path).passes(saying: "match BOM \(first.version)."))
  }

  @Test func rootPackageIsPinnedByItsCalendarTag() throws {
    try publish("core: minor")
    let app = try App(
      in: checkout, packages: [(checkout.root, first.version)],
      products: ["PaginatorFileStore": "swift-paginator"],
      source: Self.source(importing: "PaginatorFileStore", hasStore: true))
    try app.expectToPage()
    #expect(
      checkout.run("check-compatibility", app.folder.path).passes(saying: "match BOM \(first.version)."))
  }

  @Test func incompatiblePairIsRefusedByTheResolverAndTheScript() throws {
    try publish("core: major")
    let pins = [pin("core", as: try checkout.bom()), pin("store-file", as: first)]
    let app = try App(
      in: checkout, packages: pins, products: ["PaginatorFileStore": "paginator-store-file"], source: "")
    let run = try app.swift("package", "resolve")
    #expect(run.status != 0 && run.errors.contains("could not be resolved"), "\(run.errors)")
    #expect(
      try checkout.check(pins: ["paginator-core": "\(pins[0].1)", "paginator-store-file": "\(pins[1].1)"])
        .fails(saying: "store-file \(pins[1].1) requires core"))
  }
}
