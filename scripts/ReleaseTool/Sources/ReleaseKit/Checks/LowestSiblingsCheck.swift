/// Builds each module of the working tree against the lowest releases of its siblings that its ranges allow.
struct LowestSiblingsCheck {
  let project: Project
  let bom: BOM
  let report: (String) -> Void

  func problems() throws -> [Problem] {
    let compiler = Compiler(project: project)
    return try bom.modules.filter { !$0.requires.isEmpty }.compactMap { module in
      let siblings = try lowestSiblings(of: module)
      let titles = siblings.map(\.module.title).listed
      do {
        try compiler.compile(ModuleRevision(module: module, revision: Revision(bom: bom)), against: siblings)
        report("\(module.name) builds against \(titles).")
        return nil
      } catch let failure as Failure {
        return Problem(
          "\(module.name) does not build against \(titles).\n\(failure)",
          mend:
            "in \(PendingChange.folder)/, declare a minor bump of a sibling whose unreleased API it uses. If that API is released, declare a patch of \(module.name), which raises its ranges."
        )
      }
    }
  }

  /// In build order. Each is the lowest that the module and the siblings above it all admit.
  private func lowestSiblings(of module: BOM.Module) throws -> [ModuleRevision] {
    let history = project.history.including(bom)
    var chosen: [ModuleRevision] = []
    for name in bom.buildOrder.reversed().map(\.name) {
      let ranges = ([module] + chosen.map(\.module)).compactMap { $0.requires[name] }
      guard !ranges.isEmpty else { continue }
      guard
        let lowest = history.releases(of: name).first(where: { release in
          ranges.allSatisfy { $0.contains(release.version) }
        })
      else {
        throw Failure(
          "No release of \(name) lies in all of \(ranges.listed), as \(module.name)'s lowest siblings need.")
      }
      chosen.insert(withPromisedAPI(lowest), at: 0)
    }
    return chosen
  }

  /// An unreleased patch may add no API, so the release before it stands in for the working tree.
  private func withPromisedAPI(_ sibling: ModuleRevision) -> ModuleRevision {
    guard sibling.revision.commit == nil, let last = project.history.releases(of: sibling.module.name).last,
      sibling.version.bump(since: last.version) == .patch
    else { return sibling }
    return ModuleRevision(module: sibling.module, revision: last.revision)
  }
}
