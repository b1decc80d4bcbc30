import Foundation

/// One run of scripts/release. Everything is checked before anything is written.
struct Release {
  var bumps: [String: Bump] = [:]
  var folder: URL?
  var baseURL: String?
  var isDryRun = false
  /// Where to push this repository, if anywhere.
  var remote: String?
  var date = Date()
  let report: (String) -> Void

  func run(in project: Project) throws {
    try requireCleanClone(project)
    let current = try project.wellFormedBOM()
    let hotfix = try Hotfix(in: project, bom: current, remote: remote)
    let plan = try ReleasePlan(after: current, in: project, requested: bumps, hotfix: hotfix, on: date)
    let (bom, changelog) = (plan.bom, try changelog(for: plan, after: current, in: project))
    for module in plan.changedModules where bom == current {
      report("\(module.name) has changed since \(module.version). To release that, add \(module.name)=patch.")
    }
    try project.inconsistencies(of: bom, changelog: changelog).throwIfAny()
    let gate = APIGate(project: project, bom: bom, report: report)
    try
      (gate.problems(in: bom.modules) + gate.problemsInUntaggedReleases()
      + LowestSiblingsCheck(project: project, bom: bom, report: report).problems()).throwIfAny()

    let history = (hotfix?.history ?? project.history).including(bom)
    let (tags, repositories) = (
      ReleaseTags(history, bom: bom, git: project.git), try repositories(history, bom, project)
    )
    if remote != nil, !isDryRun {
      for repository in repositories { try repository.fetchTags(from: url(of: repository)) }
    }
    try (tags.conflicts(remote: remote) + repositories.flatMap { try $0.conflicts() }).throwIfAny()
    let release = history.boms.first { $0.bom.version == bom.version } ?? Revision(bom: bom)
    if tags.missing.contains("\(bom.version)") {
      try ReleasedTestsCheck(project: project, release: release, report: report).problems().throwIfAny()
    }

    if bom != current {
      try step("commit BOM \(bom.version): \(bom.modules(changedSince: current).map(\.title).listed)") {
        try commit(plan, changelog, in: project)
      }
    }
    if let commit = release.commit, commit != project.git.resolve("HEAD") {
      report("BOM \(bom.version) is commit \(commit.prefix(12)). Later commits are not part of it.")
    }
    do {
      if let hotfix, hotfix.needsRecord(of: release.commit) {
        for fix in try hotfix.fixesMissingFromMain() {
          report("Warning: main has no commit like \(fix.quoted). If it needs that fix, cherry-pick it.")
        }
        try step("record the hotfix on main") { try hotfix.record(bom, releasedBy: release.commit ?? "HEAD") }
      }
      try publish(
        tags, repositories, branches: [project.git.branch, hotfix.map { _ in Hotfix.main }].compactMap { $0 })
    } catch {
      throw Failure("\(error)\nBOM \(bom.version) is committed. To finish, run this again without any bumps.")
    }
    report(
      isDryRun
        ? "This was a dry run: nothing was changed."
        : "BOM \(bom.version) is released\(remote == nil ? ", and nothing was pushed" : "").")
  }

  private func publish(_ tags: ReleaseTags, _ repositories: [PackageRepository], branches: [String]) throws {
    if !tags.missing.isEmpty { try step("tag \(tags.missing.listed)", tags.make) }
    for repository in repositories where !repository.unwrittenVersions.isEmpty || remote != nil {
      try step(
        "write \(repository.name).git at \(repository.versions.map(\.version).listed)", repository.write)
    }
    if let remote {
      try step("try every push, without making it") {
        try tags.push(with: branches, to: remote, isTrial: true)
        for repository in repositories { try repository.push(to: url(of: repository), isTrial: true) }
      }
      try step("push \(branches.listed) and the tags to \(remote)") {
        try tags.push(with: branches, to: remote, isTrial: false)
      }
      for repository in repositories {
        try step("push \(url(of: repository))") {
          try repository.push(to: url(of: repository), isTrial: false)
        }
      }
    }
  }

  private func step(_ description: String, _ action: () throws -> Void) throws {
    report((isDryRun ? "Would " : "Now: ") + description)
    if !isDryRun { try action() }
  }

  private func requireCleanClone(_ project: Project) throws {
    guard !project.isShallow else {
      throw Failure("This clone is shallow, so past releases cannot be found. Run `git fetch --unshallow`.")
    }
    let changes = try project.git("status", "--porcelain", "--untracked-files=normal")
    guard changes.isEmpty else {
      throw Failure("The working tree is dirty. Commit or remove these changes first:\n\(changes)")
    }
    guard let remote, let branch = project.git.branch,
      let tip = try project.git.tip(of: branch, at: remote), !project.git.isAncestor(tip, of: nil)
    else { return }
    throw Failure("\(remote) has commits that this clone lacks. Merge them first.")
  }

  private func changelog(for plan: ReleasePlan, after current: BOM, in project: Project) throws -> Changelog {
    var changelog = try project.changelog()
    guard plan.bom != current else { return changelog }
    guard !plan.changes.isEmpty || Changelog.saysSomething(changelog.unreleasedNotes) else {
      throw Failure(
        "The release has no notes. Declare a change in \(PendingChange.folder)/, or write them under \"## Unreleased\" in \(Changelog.fileName)."
      )
    }
    changelog.add(
      plan.bom.version, modules: plan.bom.modules(changedSince: current), notes: plan.changes.map(\.note))
    return changelog
  }

  private func commit(_ plan: ReleasePlan, _ changelog: Changelog, in project: Project) throws {
    let paths =
      [BOM.fileName, Changelog.fileName, VersionTable.path]
      + (plan.changes.isEmpty ? [] : [PendingChange.folder])
    do {
      try (project.root / BOM.fileName).write(plan.bom.json)
      try (project.root / Changelog.fileName).write(changelog.text)
      try (project.root / VersionTable.path).deletingLastPathComponent().makeFolder()
      try (project.root / VersionTable.path).write(
        VersionTable(project.history.including(plan.bom).boms.map(\.bom)).text)
      for change in plan.changes { try project.git.remove(change.path) }
      try project.git.commit(paths, message: "Release \(plan.bom.version)")
    } catch {
      try project.git.restore(paths)
      throw error
    }
  }

  private func repositories(_ history: History, _ bom: BOM, _ project: Project) throws -> [PackageRepository]
  {
    guard let folder, let baseURL else { return [] }
    let modules = try bom.buildOrder.map { module in
      try history.releases(of: module.name).map {
        GeneratedPackage($0, root: try project.manifest(at: $0.revision.commit), baseURL: baseURL)
      }
    }
    let boms = try history.boms.map { release in
      let known = history.boms.filter { project.git.isAncestor($0.commit, of: release.commit) }
      return GeneratedPackage(
        release, table: VersionTable(known.map(\.bom)), root: try project.manifest(at: release.commit),
        baseURL: baseURL)
    }
    return zip(bom.buildOrder.map(\.package) + [BOM.package], modules + [boms]).map {
      PackageRepository(name: $0, versions: $1, in: folder, source: project.git)
    }
  }

  private func url(of repository: PackageRepository) -> String {
    GeneratedPackage.url(of: repository.name, under: baseURL ?? "")
  }
}
