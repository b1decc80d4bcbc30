import Foundation

/// One version of a package that is generated from this repository: a module's own, or the BOM's.
struct GeneratedPackage {
  enum Sources {
    /// A folder of the release's commit.
    case folder(String)
    /// A single file, in the folder of the package's product.
    case file(String)
  }

  let name: String
  let product: String
  let version: Version
  /// The release's commit, or nil if it is yet to be made.
  let commit: String?
  let sources: Sources
  private(set) var readme: String?
  private(set) var dependencyURLs: [String] = []
  private(set) var manifest = ""

  init(_ release: ModuleRevision, root: RootManifest, baseURL: String) {
    let (module, bom) = (release.module, release.revision.bom)
    (name, product, version, commit) = (
      module.package, module.product, module.version, release.revision.commit
    )
    sources = .folder(module.sourcesPath)
    let targets = root.targets(of: module).map { target in
      target.declaration(withPath: false) { name in
        bom.modules.first { $0.product == name && $0 != module }.map(Self.dependency) ?? name.quoted
      }
    }
    let ranges = module.requirements.map {
      (BOM.packagePrefix + $0, "\"\($1.lowerBound)\"..<\"\($1.upperBound)\"")
    }
    writeManifest(root: root, baseURL: baseURL, dependencies: ranges, targets: targets)
  }

  /// SwiftPM enforces an `exact` version only if a target uses a product of that package.
  init(_ release: Revision, table: VersionTable, root: RootManifest, baseURL: String) {
    let modules = release.bom.releasedModules
    readme = table.text
    (name, product, version, commit) = (BOM.package, BOM.product, release.bom.version, release.commit)
    sources = .file(modules.map { "@_exported import \($0.product)\n" }.joined())
    let dependencies = modules.map { "\n      \(Self.dependency(on: $0))," }.joined()
    writeManifest(
      root: root, baseURL: baseURL, dependencies: modules.map { ($0.package, "exact: \"\($0.version)\"") },
      targets: [".target(name: \(product.quoted), dependencies: [\(dependencies)\n    ])"])
  }

  static func url(of package: String, under baseURL: String) -> String { "\(baseURL)/\(package).git" }

  private static func dependency(on module: BOM.Module) -> String {
    ".product(name: \(module.product.quoted), package: \(module.package.quoted))"
  }

  /// The URLs are absolute, since relative ones fail over HTTP.
  private mutating func writeManifest(
    root: RootManifest, baseURL: String, dependencies: [(package: String, requirement: String)],
    targets: [String]
  ) {
    func list(_ lines: [String]) -> String {
      lines.isEmpty ? "[]" : "[\n\(lines.map { "    \($0),\n" }.joined())  ]"
    }
    dependencyURLs = dependencies.map { Self.url(of: $0.package, under: baseURL) }
    let platforms = root.platforms.map { ".\($0.name)(\($0.version.quoted))" }
    manifest = """
      // swift-tools-version: \(root.tools)
      // Generated from \(root.name). Make changes there.

      import PackageDescription

      let package = Package(
        name: \(name.quoted),
        platforms: \(platforms.isEmpty ? "nil" : "[\(platforms.listed)]"),
        products: [.library(name: \(product.quoted), targets: [\(product.quoted)])],
        dependencies: \(list(zip(dependencyURLs, dependencies).map { ".package(url: \($0.quoted), \($1.requirement))" })),
        targets: \(list(targets))
      )

      """
  }
}
