import Foundation

/// A release from a branch that lacks main's latest one. It only patches, and is recorded on main.
struct Hotfix {
  static let main = "refs/heads/main"

  /// The releases of both branches.
  let history: History
  private let project: Project
  private let mainTip: String

  /// Nil on main, or if main has released nothing that this branch lacks.
  init?(in project: Project, bom: BOM, remote: String?) throws {
    let git = project.git
    guard git.branch != Self.main else { return nil }
    let tip = git.resolve(Self.main) ?? git.resolve("refs/remotes/origin/main")
    if let remote, let published = try git.tip(of: Self.main, at: remote),
      tip == nil || !git.isAncestor(published, of: tip)
    {
      throw Failure("\(remote)'s main has commits that this clone's lacks. Update main first.")
    }
    guard let tip else { return nil }
    var problems: [Problem] = []
    let mainBOM = try BOM(json: git.contents(of: BOM.fileName, at: tip), problems: &problems)
    history = try History(git, and: tip, skipping: bom.withdrawn + mainBOM.withdrawn)
    guard mainBOM.version > bom.version else { return nil }
    (self.project, mainTip) = (project, tip)
  }

  /// The next BOM. Its ranges stay, since a patch to released code uses no new API.
  func patching(_ bom: BOM, _ bumps: [String: Bump]) throws -> BOM {
    try bom.modules.compactMap { module in bumps[module.name].flatMap { problem(bumping: module, by: $0) } }
      .throwIfAny()
    var next = bom
    next.version = bom.version.nextHotfixVersion(taken: history.boms.map(\.bom.version))
    for index in next.modules.indices where bumps[next.modules[index].name] != nil {
      next.modules[index].version = next.modules[index].version.bumped(.patch)
    }
    return next
  }

  /// Whether main has yet to learn of the release at HEAD.
  func needsRecord(of release: String?) -> Bool { !project.git.isAncestor(release, of: mainTip) }

  /// The subjects of this branch's changes to the modules for which main has no like commit.
  func fixesMissingFromMain() throws -> [String] {
    try project.git(
      "log", "--cherry-pick", "--right-only", "--no-merges", "--format=%s", "\(mainTip)...HEAD", "--",
      "Modules"
    ).lines
  }

  /// Merges the release into main's history. Of its files, only the changelog and the table change.
  func record(_ bom: BOM, releasedBy commit: String) throws {
    let git = project.git
    var changelog = Changelog(
      String(decoding: try git.contents(of: Changelog.fileName, at: mainTip), as: UTF8.self))
    changelog.insert(bom.version, from: try project.changelog())
    let table = VersionTable(history.including(bom).boms.map(\.bom))
    var tree = mainTip
    for (path, text) in [(Changelog.fileName, changelog.text), (VersionTable.path, table.text)] {
      tree = try git.tree(tree, writing: text, to: path.components(separatedBy: "/")[...])
    }
    let merge = try git(
      "commit-tree", tree, "-p", mainTip, "-p", commit, "-m", "Record the hotfix \(bom.version)")
    try git("branch", "--force", "main", merge)
  }

  private func problem(bumping module: BOM.Module, by bump: Bump) -> Problem? {
    guard bump == .patch else {
      return Problem("A hotfix cannot give \(module.name) a \(bump) bump.", mend: "release that from main.")
    }
    let (next, releases) = (module.version.bumped(.patch), history.releases(of: module.name))
    let isTaken = releases.contains { $0.version == next }
    guard isTaken || releases.last?.version == module.version else { return nil }
    // The hotfix would skip a patch, or leave the highest BOM with an older module.
    let base = history.boms.last {
      $0.bom[module.name]?.version.compatibleRange == module.version.compatibleRange
    }
    return Problem(
      isTaken ? "\(module.name) \(next) is released already." : "The latest BOM still has \(module.title).",
      mend: "branch from \(base?.bom.version.description ?? "the latest release") instead.")
  }
}
