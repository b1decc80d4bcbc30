import Foundation

/// A temporary folder, which is deleted with this object.
final class Scratch {
  let url = FileManager.default.temporaryDirectory / "release-tool-\(UUID().uuidString)"

  init() throws { try url.makeFolder() }

  deinit { try? FileManager.default.removeItem(at: url) }

  func newFolder() throws -> URL {
    let folder = url / UUID().uuidString
    try folder.makeFolder()
    return folder
  }
}

extension URL {
  static func / (folder: URL, path: String) -> URL { folder.appendingPathComponent(path) }

  var exists: Bool { FileManager.default.fileExists(atPath: path) }

  var isFolder: Bool {
    var isFolder: ObjCBool = false
    return FileManager.default.fileExists(atPath: path, isDirectory: &isFolder) && isFolder.boolValue
  }

  /// The names of the files and folders in this one, apart from hidden ones.
  var visibleNames: [String] {
    ((try? FileManager.default.contentsOfDirectory(atPath: path)) ?? []).filter { !$0.hasPrefix(".") }
      .sorted()
  }

  /// The names of the folders in this one.
  var subfolders: [String] { visibleNames.filter { (self / $0).isFolder } }

  /// The Swift files in this folder and below.
  var swiftFiles: [URL] {
    ((try? FileManager.default.subpathsOfDirectory(atPath: path)) ?? []).filter { $0.hasSuffix(".swift") }
      .sorted().map { self / $0 }
  }

  func makeFolder() throws {
    try FileManager.default.createDirectory(at: self, withIntermediateDirectories: true)
  }

  func data() throws -> Data {
    do { return try Data(contentsOf: self) } catch {
      throw Failure(
        "\(path) cannot be read: \(exists ? error.localizedDescription : "there is no such file.")")
    }
  }

  func text() throws -> String { String(decoding: try data(), as: UTF8.self) }

  func write(_ text: String) throws { try Data(text.utf8).write(to: self) }
}
