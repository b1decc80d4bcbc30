import Foundation
import Testing

@testable import ReleaseKit

/// A package that depends on published ones, by local git URLs.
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

  /// The README's first sample uses the default folders, so it is given a home of its own.
  func expectToRunReadmeSample() throws {
    let build = try swift("build")
    let home = ["HOME", "CFFIXED_USER_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"].map {
      "\($0)=\(folder.path)/home"
    }
    let run = try Program(["env"] + home + [(folder / ".build/debug/App").path])
    #expect(
      run.output == "[App.Story(id: 17, isLiked: true)]\n" && run.status == 0,
      "\(build.output)\(build.errors)\(run.errors)")
  }

  func hasResource(named name: String) -> Bool {
    let products = folder / ".build/debug/"
    return products.subfolders.contains {
      (products / $0 / name).exists || (products / $0 / "Contents/Resources" / name).exists
    }
  }

  func linksZlib() throws -> Bool {
    try (folder / ".build/debug/App").data().range(of: Data("libz.".utf8)) != nil
  }
}
