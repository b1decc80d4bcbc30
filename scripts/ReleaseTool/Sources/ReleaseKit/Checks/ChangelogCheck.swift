/// Checks that the changelog tells of the versions in a BOM, and of none beyond them.
struct ChangelogCheck {
  let bom: BOM
  let changelog: Changelog

  var problems: [Problem] {
    let releases = changelog.releases
    let entries = releases.flatMap(\.modules)
    var problems = problems(
      for: "the BOM", bom.version, told: releases.map(\.version), add: "the heading \"## \(bom.version)\"")
    for module in bom.releasedModules {
      problems += self.problems(
        for: module.name, module.version, told: entries.filter { $0.name == module.name }.map(\.version),
        add: "\"\(module.title)\" to the line under the release's heading")
    }
    return problems
  }

  private func problems(for name: String, _ version: Version, told: [Version], add entry: String) -> [Problem]
  {
    guard version.isWellFormed, told.max() != version else { return [] }
    if let latest = told.max(), latest > version {
      return [
        Problem(
          "\(Changelog.fileName) has \(name) at \(latest), beyond \(BOM.fileName)'s \(version).",
          mend: "move those notes under \"## Unreleased\", or raise the version.")
      ]
    }
    return [Problem("\(Changelog.fileName) does not tell of \(name) at \(version).", mend: "add \(entry).")]
  }
}
