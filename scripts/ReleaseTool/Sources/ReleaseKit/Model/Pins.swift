import Foundation

/// A package as an app's Package.resolved pins it.
struct Pin: Decodable {
  private struct State: Decodable {
    let version: String?
    let branch: String?
    let revision: String?
  }

  private struct File: Decodable {
    struct Object: Decodable { let pins: [Pin] }

    let pins: [Pin]?
    /// Where the first format keeps them.
    let object: Object?
  }

  private let identity: String?
  private let location: String?
  private let repositoryURL: String?
  private let state: State

  var package: String {
    let address = location ?? repositoryURL ?? ""
    return
      (identity
      ?? address.replacing(pattern: #"(\.git)?/*$"#, with: "").replacing(pattern: ".*[/:]", with: ""))
      .lowercased()
  }

  /// Nil for a branch or a revision.
  var version: Version? { state.version.flatMap(Version.init) }

  /// What it is pinned to, if that is no release.
  var unreleasedTarget: String? {
    guard version == nil else { return nil }
    if let branch = state.branch { return "the branch \(branch.quoted)" }
    guard let text = state.version else { return "the revision \((state.revision ?? "").prefix(12))" }
    return text.matches(#"^\d+\.\d+\.\d+-"#)
      ? "the pre-release \(text)" : "the malformed version \(text.quoted)"
  }

  /// Reads a Package.resolved, or the one of a package, an Xcode project or a workspace.
  static func all(at url: URL) throws -> [Pin] {
    let url = url.isFolder ? try file(in: url) : url
    let contents = try decodeJSON(File.self, from: url.data(), name: url.path)
    guard let pins = contents.pins ?? contents.object?.pins else {
      throw Failure("\(url.path) is not a Package.resolved: it has no \"pins\".")
    }
    return pins
  }

  private static func file(in folder: URL) throws -> URL {
    let places = ["", "xcshareddata/swiftpm/", "project.xcworkspace/xcshareddata/swiftpm/"]
    let bundles = folder.subfolders.filter { $0.matches(#"\.(xcodeproj|xcworkspace)$"#) }.map { folder / $0 }
    let found = Set(
      ([folder] + bundles).flatMap { folder in places.map { (folder / "\($0)Package.resolved").path } }
    )
    .sorted().map { URL(fileURLWithPath: $0) }.filter(\.exists)
    guard let file = found.first else {
      throw Failure("\(folder.path) has no Package.resolved, nor has an Xcode project or workspace in it.")
    }
    guard found.count == 1 else {
      throw Failure(
        "\(folder.path) has several Package.resolved files. Give one of \(found.map(\.path).listed).")
    }
    return file
  }
}
