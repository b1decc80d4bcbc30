import Foundation

/// An empty folder that is deleted with the object.
package final class ScratchFolder: Sendable {
  package let url = FileManager.default.temporaryDirectory.appendingPathComponent("paginator-\(UUID())")

  package init() throws {
    try FileManager.default.createDirectory(at: url, withIntermediateDirectories: true)
  }

  deinit { try? FileManager.default.removeItem(at: url) }

  /// Everything below the folder that is not itself a folder, hidden files too.
  package var files: [URL] {
    ((try? FileManager.default.subpathsOfDirectory(atPath: url.path)) ?? []).sorted().map(
      url.appendingPathComponent
    )
    .filter {
      (try? FileManager.default.attributesOfItem(atPath: $0.path))?[.type] as? FileAttributeType
        != .typeDirectory
    }
  }
}
