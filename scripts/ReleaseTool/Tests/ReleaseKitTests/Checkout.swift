import Foundation
import Testing

@testable import ReleaseKit

/// A git repository in a temporary folder, on which the commands run.
final class Checkout {
  struct Run: CustomStringConvertible {
    let status: Int32
    let description: String

    func passes(saying parts: String...) -> Bool { status == 0 && parts.allSatisfy(description.contains) }
    func fails(saying parts: String...) -> Bool { status == 1 && parts.allSatisfy(description.contains) }
  }

  static let coreSource = """
    public func greet(_ name: String) -> String { helper(name) }
    public func count() -> Int { 1 }
    public func later(_ work: () -> Void) {}
    public enum Colour { case red }
    public protocol Shape { func area() -> Int }
    func helper(_ name: String) -> String { name }

    """

  let scratch: Scratch
  let root: URL
  let git: Git
  var out: URL { scratch.url / "published here" }

  private init(fill: (URL) throws -> Void) throws {
    scratch = try Scratch()
    root = scratch.url / "swift-paginator"
    git = Git(folder: root)
    try root.makeFolder()
    try fill(root)
    try git("init", "--quiet", "--initial-branch=main")
    for (name, value) in [
      "user.name": "Tests", "user.email": "tests@example.invalid", "commit.gpgSign": "false",
    ] {
      try git("config", name, value)
    }
    try commit()
  }

  /// Two tiny modules, core and list, released as 1.0.0 in BOM 2020.1.0.
  static func small() throws -> Checkout {
    let files = [
      "LICENSE": "MIT\n", "CHANGELOG.md": "# Changelog\n\n## 2020.1.0\n\ncore 1.0.0, list 1.0.0\n",
      "Modules/core/Sources/Core/Core.swift": coreSource,
      "Modules/list/Sources/List/List.swift":
        "@_exported import Core\npublic func hello() -> String { greet(\"\") }\n",
      "BOM.json": """
      {"version": "2020.1.0", "modules": {
        "core": {"product": "Core", "version": "1.0.0"},
        "list": {"version": "1.0.0", "product": "List", "requires": {"core": "1.0.0..<2.0.0"}}}}
      """,
      "Package.swift": """
      // swift-tools-version: 6.0
      import PackageDescription
      let package = Package(
        name: "swift-paginator", platforms: [.iOS(.v16)],
        products: [.library(name: "Core", targets: ["Core"]), .library(name: "List", targets: ["List"])],
        targets: [
          .target(name: "Core", path: "Modules/core/Sources/Core"),
          .target(name: "List", dependencies: ["Core"], path: "Modules/list/Sources/List"),
        ])
      """,
    ]
    return try Checkout { root in
      for (path, text) in files {
        try (root / path).deletingLastPathComponent().makeFolder()
        try (root / path).write(text)
      }
    }
  }

  /// The small checkout with a third module, feed, which has core only through list.
  static func chain() throws -> Checkout {
    let checkout = try small()
    try checkout.addFeedTarget()
    try checkout.edit("CHANGELOG.md", "core 1.0.0", "core 1.0.0, feed 1.0.0")
    let first = Version(1, 0, 0)
    try checkout.changeBOM {
      $0.modules.append(
        .init(name: "feed", version: first, product: "Feed", requires: ["list": first.compatibleRange]))
    }
    try checkout.git("add", "--all")
    try checkout.git("commit", "--quiet", "--amend", "--no-edit")
    return checkout
  }

  /// The library as it is in the working tree, as a first release, so with nothing pending. Its tests are left
  /// out, since every release would run them.
  static func library() throws -> Checkout {
    let project = (0..<5).reduce(URL(fileURLWithPath: #filePath)) { url, _ in url.deletingLastPathComponent()
    }
    return try Checkout { root in
      for name in ["Package.swift", "BOM.json", "CHANGELOG.md", "LICENSE", "README.md", "Modules"] {
        try FileManager.default.copyItem(at: project / name, to: root / name)
      }
      let onlyModules = #"package.targets.removeAll { $0.path?.hasPrefix("Modules/") != true }"#
      try (root / "Package.swift").write((root / "Package.swift").text() + onlyModules)
    }
  }

  /// Adds the sources and the target of a third module, feed, which uses list.
  func addFeedTarget() throws {
    try write(
      "Modules/feed/Sources/Feed/Feed.swift",
      "@_exported import List\npublic func top() -> String { hello() }\n")
    try edit("Package.swift", "products: [", #"products: [.library(name: "Feed", targets: ["Feed"]), "#)
    try edit(
      "Package.swift", "targets: [\n",
      #"targets: [.target(name: "Feed", dependencies: ["List"], path: "Modules/feed/Sources/Feed"),"#)
  }

  @discardableResult
  func run(_ command: String, _ arguments: String...) -> Run {
    var lines: [String] = []
    let status = runCommand(
      command, arguments, root: root, output: { lines.append($0) }, errors: { lines.append($0) })
    return Run(status: status, description: lines.joined(separator: "\n"))
  }

  func write(_ path: String, _ text: String) throws {
    try (root / path).deletingLastPathComponent().makeFolder()
    try (root / path).write(text)
  }

  /// Writes a pending change, without committing it.
  func declare(_ bumps: String, note: String = "Something is new.", as name: String = "change") throws {
    try write("changes/\(name).md", "---\n\(bumps)\n---\n\n\(note)\n")
  }

  /// Commits the working tree, with the note that a release needs.
  func commitWithNote() throws {
    try edit("CHANGELOG.md", "# Changelog\n", "# Changelog\n\n## Unreleased\n\n- A note.\n")
    try commit()
  }

  func edit(_ path: String, _ old: String, _ new: String) throws {
    let text = try (root / path).text()
    try #require(text.contains(old))
    try (root / path).write(text.replacingOccurrences(of: old, with: new))
  }

  func editCore(_ old: String, _ new: String) throws {
    try edit("Modules/core/Sources/Core/Core.swift", old, new)
  }

  func addToCore(_ source: String) throws {
    try editCore("public func count", source + "\npublic func count")
  }

  func changeBOM(_ change: (inout BOM) -> Void) throws {
    var bom = try bom()
    change(&bom)
    try (root / "BOM.json").write(bom.json)
  }

  func setCore(_ major: Int, _ minor: Int, _ patch: Int) throws {
    try changeBOM { $0.modules[0].version = Version(major, minor, patch) }
  }

  func bom() throws -> BOM { try Project(root: root).wellFormedBOM() }

  func commit() throws {
    try git("add", "--all")
    try git("commit", "--quiet", "--message", "Change")
  }

  /// Commits the working tree with these bumps, and releases it into `out`.
  func publish(_ bumps: String) throws {
    try declare(bumps)
    try commit()
    let run = run("release", "--out", out.path)
    try #require(run.passes(), "\(run)")
  }

  func published(_ name: String) -> Git { Git(folder: out / "paginator-\(name).git") }

  /// Checks a Package.resolved with these packages and versions.
  func check(pins: [String: String]) throws -> Run {
    let entries = pins.map {
      #"{"identity": "\#($0)", "location": "x", "state": {"revision": "0", "version": "\#($1)"}}"#
    }
    let file = scratch.url / "Package.resolved"
    try file.write(#"{"version": 3, "pins": [\#(entries.listed)]}"#)
    return run("check-compatibility", file.path)
  }
}
