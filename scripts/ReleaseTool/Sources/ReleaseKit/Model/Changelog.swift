import Foundation

/// CHANGELOG.md. Each release has a heading with its BOM version, and then a line that lists the new module
/// versions. Notes for the next release wait under "Unreleased".
struct Changelog {
  static let fileName = "CHANGELOG.md"
  private static let unreleasedSection = #"(?ms)^## Unreleased[^\n]*\n?(.*?)(?=^## |\z)"#

  private(set) var text: String

  init(_ text: String) { self.text = text.replacingOccurrences(of: "\r\n", with: "\n") }

  /// Each release, with the module versions on its first line.
  var releases: [(version: Version, modules: [(name: String, version: Version)])] {
    text.groups(of: #"(?m)^## \[?(\d+\.\d+\.\d+(?:-hotfix\.\d+)?).*\n*((?:(?!#).+\n?)*)"#).compactMap {
      section in
      let modules = section[2].groups(of: #"([a-z][a-z0-9-]*) (\d+\.\d+\.\d+)"#).compactMap { pair in
        Version(pair[2]).map { (pair[1], $0) }
      }
      return Version(section[1]).map { ($0, modules) }
    }
  }

  var unreleasedNotes: String { text.groups(of: Self.unreleasedSection).first?[1].trimmed ?? "" }

  /// Whether `notes` hold more than headings and empty list items.
  static func saysSomething(_ notes: String) -> Bool {
    notes.lines.contains { !$0.matches(#"^(#+ .*|[-*\s]*)$"#) }
  }

  /// Adds a release, which lists `notes` and then takes over the unreleased ones.
  mutating func add(_ version: Version, modules: [BOM.Module], notes: [String]) {
    let rest = text.replacing(pattern: Self.unreleasedSection, with: "")
    let start = rest.range(of: "(?m)^## ", options: .regularExpression)?.lowerBound ?? rest.endIndex
    let parts = [
      String(rest[..<start]), "## \(version)", modules.map(\.title).listed,
      notes.map(Self.listItems).joined(separator: "\n"), unreleasedNotes, String(rest[start...]),
    ]
    text = Self.joined(parts)
  }

  /// Takes over a release that was made on another branch, in its place among the others.
  mutating func insert(_ version: Version, from other: Changelog) {
    let heading = { (version: Version) in
      "(?m)^## \\[?" + NSRegularExpression.escapedPattern(for: "\(version)") + #"(?![\w.-])"#
    }
    guard let section = other.text.groups(of: heading(version) + #"(?s:.*?)(?=^## |\z)"#).first?[0] else {
      return
    }
    let earlier = releases.map(\.version).filter { $0 < version }.max()
    let start =
      earlier.flatMap { text.range(of: heading($0), options: .regularExpression) }?.lowerBound
      ?? text.endIndex
    text = Self.joined([String(text[..<start]), section, String(text[start...])])
  }

  private static func joined(_ parts: [String]) -> String {
    parts.map(\.trimmed).filter { !$0.isEmpty }.joined(separator: "\n\n") + "\n"
  }

  /// A note that is a list stays one. Later lines are indented, so that none can pass for a release's heading.
  private static func listItems(_ note: String) -> String {
    note.hasPrefix("- ")
      ? note.replacing(pattern: #"\n(?![-\s])"#, with: "\n  ")
      : "- " + note.replacing(pattern: #"\n(?!\n)"#, with: "\n  ")
  }
}
