import Foundation

/// What SwiftPM makes of the root Package.swift.
struct RootManifest: Decodable {
  struct Platform: Decodable {
    private let platformName: String
    let version: String

    /// As a manifest spells it.
    var name: String {
      ["maccatalyst": "macCatalyst", "driverkit": "driverKit"][platformName]
        ?? platformName.replacing(pattern: "os$", with: "OS")
    }
  }

  struct Product: Decodable {
    let name: String
    let targets: [String]
  }

  /// A value of which only the presence matters.
  struct Opaque: Decodable {}

  struct Resource: Decodable {
    private let rule: [String: [String: String?]]
    let path: String

    /// As a manifest spells it. Nil if it is localized or embedded in code, which the tool does not support.
    var declaration: String? {
      guard let (name, details) = rule.first, name != "embedInCode", details.values.allSatisfy({ $0 == nil })
      else { return nil }
      return ".\(name)(\(path.quoted))"
    }
  }

  struct Target: Decodable {
    /// Each is its kind, and then its name and details.
    private let dependencies: [[String: [Detail]]]
    private let exclude: [String]
    private let settings: [Opaque]
    private let pkgConfig: String?
    let name: String
    let path: String?
    let type: String
    let resources: [Resource]
    /// Each is a package manager, and its packages.
    let providers: [[String: [[String]]]]?

    var isSystemLibrary: Bool { type == "system" }
    var dependencyNames: [String] { dependencies.compactMap { $0.values.first?.first?.text } }

    /// Whether a generated manifest can say everything about it.
    var isPlain: Bool {
      exclude.isEmpty && resources.allSatisfy { $0.declaration != nil } && settings.isEmpty
        && pkgConfig == nil
        && (isSystemLibrary || type == "regular")
        && dependencies.flatMap(\.values).allSatisfy { $0.dropFirst().allSatisfy(\.isNull) }
    }

    /// As a manifest spells it. `dependency` spells each of its dependencies.
    func declaration(withPath: Bool, dependency: (String) -> String) -> String {
      let place = withPath ? ", path: \((path ?? "").quoted)" : ""
      guard !isSystemLibrary else {
        let providers = (providers ?? []).joined().map { ".\($0)([\($1.joined().map(\.quoted).listed)])" }
        return ".systemLibrary(name: \(name.quoted)\(place), providers: [\(providers.listed)])"
      }
      let files = resources.isEmpty ? "" : ", resources: [\(resources.compactMap(\.declaration).listed)]"
      return
        ".target(name: \(name.quoted), dependencies: [\(dependencyNames.map(dependency).listed)]\(place)\(files))"
    }
  }

  private struct Detail: Decodable {
    let text: String?
    let isNull: Bool

    init(from decoder: any Decoder) throws {
      let container = try decoder.singleValueContainer()
      (text, isNull) = (try? container.decode(String.self), container.decodeNil())
    }
  }

  private struct ToolsVersion: Decodable {
    private enum CodingKeys: String, CodingKey { case text = "_version" }
    let text: String
  }

  private let toolsVersion: ToolsVersion
  let name: String
  let platforms: [Platform]
  let products: [Product]
  let targets: [Target]
  let dependencies: [Opaque]

  var tools: String { toolsVersion.text }

  /// The manifest is read from a copy, so that nothing is written beside it and no build holds its lock.
  static func evaluating(_ text: String) throws -> Self {
    let scratch = try Scratch()
    defer { withExtendedLifetime(scratch) {} }
    try (scratch.url / "Package.swift").write(text)
    let json = try Program.output(of: [
      "swift", "package", "dump-package", "--package-path", scratch.url.path,
    ])
    return try decodeJSON(Self.self, from: Data(json.utf8), name: "SwiftPM's description of Package.swift")
  }

  /// The tools and systems that this manifest needs, and that `old` did without.
  func raisedMinimums(since old: Self) -> [String] {
    let before = Dictionary(old.platforms.map { ($0.name, $0.version) } + [("tools", old.tools)]) { $1 }
    return (platforms.map { ($0.name, $0.version) } + [("tools", tools)])
      .filter { $1.compare(before[$0] ?? "0", options: .numeric) == .orderedDescending }.map { "\($0) \($1)" }
  }

  func hasResources(_ target: String) -> Bool {
    targets.contains { $0.name == target && !$0.resources.isEmpty }
  }

  func targets(of module: BOM.Module) -> [Target] {
    targets.filter { $0.path?.hasPrefix(module.sourcesPath + "/") == true }
  }
}
