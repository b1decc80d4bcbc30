import Foundation

/// One difference between two versions of an API.
struct APIChange {
  /// The least bump that allows it.
  let bump: Bump
  let text: String
}

/// Compares the working tree with what has been released, and checks that the BOM's versions allow the difference.
struct APIGate {
  private let project: Project
  private let bom: BOM
  private let compiler: Compiler
  private let report: (String) -> Void

  init(project: Project, bom: BOM, report: @escaping (String) -> Void) {
    (self.project, self.bom, self.report) = (project, bom, report)
    compiler = Compiler(project: project)
  }

  func problems(in modules: [BOM.Module]) throws -> [Problem] { try modules.compactMap(problem) }

  private func problem(in module: BOM.Module) throws -> Problem? {
    let releases = project.history.releases(of: module.name)
    guard let last = releases.last else {
      report("\(module.name): not released yet, so there is nothing to compare.")
      return nil
    }
    // Committing too small a bump makes it the last release, so the earlier ones of this major count too.
    let earlier = releases.dropLast().reversed().filter { $0.version.major == module.version.major }
    for release in [last] + earlier {
      let changes = try changes(in: module, since: release)
      let needed = changes.map(\.bump).max() ?? .nothing
      let isEnough = module.version.bump(since: release.version) >= needed
      if release.version == last.version || !isEnough {
        let verdict =
          changes.isEmpty
          ? "no API change since \(release.version)." : "since \(release.version), needs a \(needed) bump:"
        report(
          (["\(module.name): \(verdict)"] + changes.map { "  \($0.bump)  \($0.text)" }).joined(
            separator: "\n"))
      }
      guard !isEnough else { continue }
      return Problem(
        "\(module.name) needs a \(needed) bump from \(release.version), to \(release.version.bumped(needed)), and the BOM has \(module.version).",
        mend: "undo the change, or commit it and run `scripts/release \(module.name)=\(needed)`.")
    }
    return nil
  }

  private func changes(in module: BOM.Module, since release: ModuleRevision) throws -> [APIChange] {
    guard try project.hasChanged(since: release) else { return [] }
    let current = ModuleRevision(module: module, revision: Revision(bom: bom))
    let (old, new) = (try compiler.interface(of: release), try compiler.interface(of: current))
    let compiled = APISurface(module: new.name, interface: try new.interface())
      .changes(since: APISurface(module: old.name, interface: try old.interface()))
    let digested = try compiler.breaks(from: old, to: new).map {
      APIChange(bump: .major, text: "digester: \($0)")
    }
    let conditional = try conditionalSurface(of: current).changes(since: conditionalSurface(of: release))
    return compiled + digested
      + conditional.map { APIChange(bump: $0.bump, text: "under #if, by source text: \($0.text)") }
  }

  private func conditionalSurface(of target: ModuleRevision) throws -> APISurface {
    APISurface(
      module: target.module.product,
      conditionalPartOf: try compiler.sources(of: target).swiftFiles.map { try $0.text() })
  }
}
