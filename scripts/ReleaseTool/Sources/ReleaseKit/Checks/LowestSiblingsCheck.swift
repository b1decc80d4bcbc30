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
            "raise its ranges to the versions that have what it uses. scripts/release does so for a module that it bumps."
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
      chosen.insert(lowest, at: 0)
    }
    return chosen
  }
}
