import Foundation

/// What a release of the working tree would be. The checks judge it too, so that what they pass can be released.
struct ReleasePlan {
  let changes: [PendingChange]
  /// The modules whose sources differ from those of their version's release.
  let changedModules: [BOM.Module]
  /// The next BOM, or the current one if nothing is bumped.
  let bom: BOM

  /// A module takes the largest of its bumps, whether pending or `requested`.
  init(
    after current: BOM, in project: Project, requested: [String: Bump] = [:], hotfix: Hotfix? = nil,
    on date: Date = Date()
  ) throws {
    _ = try current.modules(named: Array(requested.keys))
    var problems: [Problem] = []
    changes = try PendingChange.all(in: project.root, for: current, problems: &problems)
    try problems.throwIfAny()
    changedModules = try current.modules.filter {
      try project.history.release(of: $0).map {
        try project.hasChanged($0.module.sourcesPath, since: $0.revision)
      } ?? false
    }
    var bumps = changes.reduce(requested) { $0.merging($1.bumps, uniquingKeysWith: max) }
    try current.modules.filter { !$0.isReleased && bumps[$0.name] == nil }.map {
      Problem(
        "\($0.name) is new, and no change tells of it.",
        mend: "declare \"\($0.name): minor\" in a file in \(PendingChange.folder)/.")
    }.throwIfAny()
    guard !bumps.isEmpty else {
      bom = current
      return
    }
    // The root package's tag will hold these changes, so the modules' own packages get them too.
    for module in changedModules where bumps[module.name] == nil { bumps[module.name] = .patch }
    bom = try hotfix?.patching(current, bumps) ?? current.bumped(bumps, on: date)
  }
}
