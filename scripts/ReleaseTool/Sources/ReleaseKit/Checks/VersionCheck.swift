/// Checks a BOM against itself and against what has been released.
struct VersionCheck {
  let bom: BOM
  let history: History
  /// The modules with a pending bump, which may already have the ranges of their next version.
  let pending: Set<String>

  var problems: [Problem] {
    let ordered = bom.buildOrder
    let cycle = bom.modules.filter { !ordered.contains($0) }.map(\.name)
    return bomProblems + bom.modules.flatMap { rangeProblems(of: $0) + historyProblems(of: $0) }
      + (cycle.isEmpty
        ? []
        : [Problem("The requirements of \(cycle.listed) lead into a cycle.", mend: "remove one of them.")])
  }

  private var bomProblems: [Problem] {
    guard bom.version.isWellFormed, let last = history.boms.last?.bom else { return [] }
    let mend = "give the BOM a version after \(last.version), as scripts/release does."
    if bom.version < last.version {
      return [Problem("The BOM goes back from \(last.version) to \(bom.version).", mend: mend)]
    }
    let changed = Set(bom.releasedModules.map(\.title)).symmetricDifference(last.releasedModules.map(\.title))
    guard bom.version == last.version, !changed.isEmpty, bom.modules.allSatisfy(\.version.isWellFormed) else {
      return []
    }
    return [
      Problem(
        "BOM \(last.version) was released with other versions (\(changed.sorted().listed)).", mend: mend)
    ]
  }

  private func rangeProblems(of module: BOM.Module) -> [Problem] {
    module.requirements.compactMap { name, range in
      guard let sibling = bom[name] else {
        return Problem(
          "\(module.name) requires \(name), which is not in the BOM.",
          mend: "correct the name, or add the module.")
      }
      let version = sibling.isReleased ? sibling.version : Version.unreleased.bumped(.major)
      guard version.isWellFormed, !range.contains(version) else { return nil }
      return Problem(
        "\(module.name) requires \(name) \(range), which does not admit the BOM's \(version).",
        mend: "release \(module.name) with the range \(version.compatibleRange).")
    }
  }

  private func historyProblems(of module: BOM.Module) -> [Problem] {
    guard module.version.isWellFormed, let last = history.releases(of: module.name).last?.module else {
      return []
    }
    if module.version < last.version {
      return [
        Problem(
          "\(module.name) goes back from \(last.version) to \(module.version).",
          mend:
            "restore \(last.version) or go beyond it, or if it was never published, list its commit as \"withdrawn\"."
        )
      ]
    }
    guard module.requires.values.allSatisfy(\.lowerBound.isWellFormed) else { return [] }
    if module.version == last.version, module != last, !pending.contains(module.name) {
      return [
        Problem(
          "\(last.title) was released with another product or other ranges.",
          mend: "restore them, or bump \(module.name).")
      ]
    }
    // A module re-exports its siblings, so their breaks are its own.
    let broken = last.requirements.filter {
      module.requires[$0]?.lowerBound.major ?? .max > $1.lowerBound.major
    }
    guard !broken.isEmpty, module.version.major == last.version.major else { return [] }
    return [
      Problem(
        "\(module.title) no longer offers the \(broken.map(\.name).listed) that \(last.version) re-exported.",
        mend: "make it \(last.version.bumped(.major)).")
    ]
  }
}
