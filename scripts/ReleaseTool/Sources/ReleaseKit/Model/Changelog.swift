import Foundation

/// CHANGELOG.md. Each release has a heading with its BOM version, and then a line that lists the new module
/// versions. Notes for the next release wait under "Unreleased".
struct Changelog {
  static let fileName = "CHANGELOG.md"

  private(set) var text: String

  init(_ text: String) { self.text = text.replacingOccurrences(of: "\r\n", with: "\n") }

  /// Each release, with the module versions on its first line.
  var releases: [(version: Version, modules: [(name: String, version: Version)])] {
    text.groups(of: #"(?m)^## \[?(\d+\.\d+\.\d+).*\n*((?:(?!#).+\n?)*)"#).compactMap { section in
      let modules = section[2].groups(of: #"([a-z][a-z0-9-]*) (\d+\.\d+\.\d+)"#).compactMap { pair in
        Version(pair[2]).map { (pair[1], $0) }
      }
      return Version(section[1]).map { ($0, modules) }
    }
  }

  /// Adds a release, which takes over the unreleased notes.
  mutating func add(_ version: Version, modules: [BOM.Module]) {
    let unreleased = #"(?ms)^## Unreleased[^\n]*\n?(.*?)(?=^## |\z)"#
    let notes = text.groups(of: unreleased).first?[1].trimmed ?? ""
    let rest = text.replacing(pattern: unreleased, with: "")
    let start = rest.range(of: "(?m)^## ", options: .regularExpression)?.lowerBound ?? rest.endIndex
    let parts = [
      String(rest[..<start]), "## \(version)", modules.map(\.title).listed, notes, String(rest[start...]),
    ]
    text = parts.map(\.trimmed).filter { !$0.isEmpty }.joined(separator: "\n\n") + "\n"
  }
}
