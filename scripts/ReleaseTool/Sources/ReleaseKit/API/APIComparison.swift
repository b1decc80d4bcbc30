/// One difference between two versions of an API.
struct APIChange {
  /// The least bump that allows it.
  let bump: Bump
  let text: String
}

extension [APIChange] {
  var neededBump: Bump { map(\.bump).max() ?? .nothing }
}

/// Finds how a module differs between two revisions, by every method there is.
struct APIComparison {
  private let project: Project
  private let compiler: Compiler

  init(project: Project) { (self.project, compiler) = (project, Compiler(project: project)) }

  func changes(from old: ModuleRevision, to new: ModuleRevision) throws -> [APIChange] {
    let waivers = try Waivers(in: project.root)
    return try findings(from: old, to: new).map { finding in
      waivers.reason(for: finding.text, since: old).map {
        APIChange(bump: .patch, text: "\(finding.text) (waived: \($0))")
      } ?? finding
    }
  }

  private func findings(from old: ModuleRevision, to new: ModuleRevision) throws -> [APIChange] {
    func hasChanged(_ path: String) throws -> Bool {
      try project.hasChanged(path, since: old.revision, at: new.revision.commit)
    }
    var changes: [APIChange] = []
    if try hasChanged("Package.swift") {
      changes += try project.manifest(at: new.revision.commit).raisedMinimums(
        since: project.manifest(at: old.revision.commit)
      )
      .map { APIChange(bump: .major, text: "now needs \($0)") }
    }
    guard try hasChanged(old.module.sourcesPath) else { return changes }
    let (before, after) = (try compiler.interface(of: old), try compiler.interface(of: new))
    var counts: (old: [String: Int], new: [String: Int])?
    func asksMore(_ type: String) throws -> Bool {
      let known =
        try counts ?? (
          compiler.requirementsWithoutDefault(in: old), compiler.requirementsWithoutDefault(in: new)
        )
      counts = known
      let name = type.replacing(pattern: #".*\."#, with: "")
      return known.new[name] ?? .max > known.old[name] ?? 0
    }
    changes += try APISurface(module: after.name, interface: after.interface())
      .changes(since: APISurface(module: before.name, interface: before.interface()), asksMore: asksMore)
    changes += try Digester(scratch: project.scratch).breaks(from: before, to: after).map {
      APIChange(bump: .major, text: "digester: \($0)")
    }
    return try changes + conditionalSurface(of: new).changes(since: conditionalSurface(of: old))
  }

  func conditionalSurface(of target: ModuleRevision) throws -> APISurface {
    APISurface(
      module: target.module.product,
      conditionalPartOf: try compiler.sources(of: target).swiftFiles.map { try $0.text() })
  }
}
