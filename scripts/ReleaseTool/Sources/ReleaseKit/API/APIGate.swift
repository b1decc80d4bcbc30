/// Checks that versions allow the changes that were made under them.
struct APIGate {
  private let project: Project
  private let bom: BOM
  private let comparison: APIComparison
  private let report: (String) -> Void

  init(project: Project, bom: BOM, report: @escaping (String) -> Void) {
    (self.project, self.bom, self.report) = (project, bom, report)
    comparison = APIComparison(project: project)
  }

  /// Compares the working tree with what has been released.
  func problems(in modules: [BOM.Module]) throws -> [Problem] {
    try modules.compactMap { module in
      let current = ModuleRevision(module: module, revision: Revision(bom: bom))
      let problem = try problem(in: current)
      for condition in try comparison.conditionalSurface(of: current).conditions {
        report(
          "  Where this platform does not compile what is under \(condition), only the text of its API is checked."
        )
      }
      return problem
    }
  }

  /// A version that failed the gate stays in the history, and must not be published with a later one.
  func problemsInUntaggedReleases() throws -> [Problem] {
    try bom.modules.map { project.history.releases(of: $0.name) }.flatMap { zip($0, $0.dropFirst()) }
      .compactMap { old, new in
        guard project.git.commit(ofTag: new.module.tag) == nil else { return nil }
        let needed = try comparison.changes(from: old, to: new).neededBump
        guard new.version.bump(since: old.version) < needed else { return nil }
        return Problem(
          "\(new.module.title) needed a \(needed) bump from \(old.version), and cannot be published.",
          mend: "add its commit, \(new.revision.commit ?? ""), to \"withdrawn\" in \(BOM.fileName).")
      }
  }

  private func problem(in current: ModuleRevision) throws -> Problem? {
    let name = current.module.name
    let releases = project.history.releases(of: name)
    guard let last = releases.last else {
      report("\(name): not released yet, so there is nothing to compare.")
      return nil
    }
    // Committing too small a bump makes it the last release, so the earlier ones of this major count too.
    let earlier = releases.dropLast().reversed().filter { $0.version.major == current.version.major }
    for release in [last] + earlier {
      let changes = try comparison.changes(from: release, to: current)
      let needed = changes.neededBump
      let isEnough = current.version.bump(since: release.version) >= needed
      if release.version == last.version || !isEnough {
        let verdict =
          changes.isEmpty
          ? "no API change since \(release.version)." : "since \(release.version), needs a \(needed) bump:"
        report((["\(name): \(verdict)"] + changes.map { "  \($0.bump)  \($0.text)" }).joined(separator: "\n"))
      }
      guard !isEnough else { continue }
      let isNew = project.history.release(of: current.module) == nil
      return Problem(
        "\(name) needs a \(needed) bump from \(release.version), to \(release.version.bumped(needed)), and the \(isNew ? "next " : "")BOM has \(current.version).",
        mend:
          "undo the change, or declare \"\(name): \(needed)\" in a file in \(PendingChange.folder)/. If a finding is wrong, waive it in \(Waivers.fileName)."
      )
    }
    return nil
  }
}
