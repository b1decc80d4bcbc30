import Foundation

/// A package as an app's Package.resolved pins it.
struct Pin: Decodable {
  private struct State: Decodable { let version: String? }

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

  /// Reads a Package.resolved, or the one in a folder.
  static func all(at url: URL) throws -> [Pin] {
    let url = url.isFolder ? url / "Package.resolved" : url
    let file = try decodeJSON(File.self, from: url.data(), name: url.path)
    guard let pins = file.pins ?? file.object?.pins else {
      throw Failure("\(url.path) is not a Package.resolved: it has no \"pins\".")
    }
    return pins
  }
}
