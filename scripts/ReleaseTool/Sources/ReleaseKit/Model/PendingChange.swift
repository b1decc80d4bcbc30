import Foundation

/// A file in changes/: the bumps that a change needs, and its note for users. Both wait for the next release.
struct PendingChange {
  static let folder = "changes"

  /// From the project's root.
  let path: String
  private(set) var bumps: [String: Bump] = [:]
  private(set) var note = ""

  /// Every pending change, by file name. What is wrong with them is added to `problems`.
  static func all(in root: URL, for bom: BOM, problems: inout [Problem]) throws -> [PendingChange] {
    try (root / folder).visibleNames.compactMap { name in
      let path = "\(folder)/\(name)"
      // Skipping such a file would silently lose its bump and its note.
      guard name.hasSuffix(".md"), !(root / path).isFolder else {
        problems.append(Problem("\(path) is not a .md file.", mend: "rename it, or move it away."))
        return nil
      }
      guard let text = String(savedByAnEditor: try (root / path).data()) else {
        problems.append(Problem("\(path) is not UTF-8 text.", mend: "save it as UTF-8."))
        return nil
      }
      return PendingChange(path: path, text: text, bom: bom, problems: &problems)
    }
  }

  private init?(path: String, text: String, bom: BOM, problems: inout [Problem]) {
    self.path = path
    guard let parts = text.groups(of: #"(?ms)\A\s*---[ \t]*$(.*?)^---[ \t]*$(.*)"#).first,
      !parts[1].trimmed.isEmpty
    else {
      problems.append(
        Problem(
          "\(path) does not begin with its bumps.",
          mend: "put lines such as \"core: minor\" first, between two lines of \"---\"."))
      return nil
    }
    for line in parts[1].lines.map(\.trimmed) where !line.isEmpty {
      if let problem = addBump(line, bom: bom) { problems.append(problem) }
    }
    note = parts[2].trimmed
    if !Changelog.saysSomething(note) {
      problems.append(Problem("\(path) has no note.", mend: "say what changes for users, below the bumps."))
    }
  }

  private mutating func addBump(_ line: String, bom: BOM) -> Problem? {
    let words = line.components(separatedBy: ":").map(\.trimmed)
    guard words.count == 2 else {
      return Problem("\(path) has \(line.quoted) among its bumps.", mend: "write each like \"core: minor\".")
    }
    let name = words[0]
    guard bom[name] != nil else {
      return Problem(
        "\(path) names \(name.quoted), which is no module.",
        mend: "name one of \(bom.modules.map(\.name).listed).")
    }
    guard let bump = Bump(rawValue: words[1]), bump != .nothing else {
      return Problem(
        "\(path) gives \(name) \(words[1].quoted), which is no bump.", mend: "write major, minor or patch.")
    }
    guard bumps.updateValue(bump, forKey: name) != nil else { return nil }
    return Problem("\(path) names \(name) twice.", mend: "keep the larger bump.")
  }
}
