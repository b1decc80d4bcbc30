import Foundation

/// A page that says which module versions each BOM has.
struct VersionTable {
  static let path = "docs/versions.md"

  let text: String

  init(_ boms: [BOM]) {
    let names = Set(boms.flatMap { $0.releasedModules.map(\.name) }).sorted()
    let rows = boms.sorted { $0.version > $1.version }.map { bom in
      ["\(bom.version)"]
        + names.map { name in bom.releasedModules.first { $0.name == name }.map { "\($0.version)" } ?? "–" }
    }
    let lines = ([["BOM"] + names, ["---"] + names.map { _ in "---" }] + rows).map {
      "| \($0.joined(separator: " | ")) |"
    }
    text = """
      # Versions

      The module versions that were released together, under each version of the bill of materials.

      \(lines.joined(separator: "\n"))

      `scripts/release` writes this page.

      """
  }

  /// A BOM that was bumped by hand has no row yet.
  static func problems(in root: URL, releasedAs bom: BOM?) -> [Problem] {
    guard let bom, let text = try? (root / path).text(), !text.contains("| \(bom.version) |") else {
      return []
    }
    return [Problem("\(path) does not list BOM \(bom.version).", mend: "add its row.")]
  }
}
