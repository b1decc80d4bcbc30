import Foundation

extension BOM {
  /// The next BOM. A bumped module resolves only with the API that it is released with, and one whose sibling takes
  /// a major bump takes one too, since it re-exports that sibling.
  func bumped(_ bumps: [String: Bump], on date: Date) -> BOM {
    var next = self
    next.version = version.nextCalendarVersion(on: date)
    var bumps = bumps
    let isBroken = { (name: String) in bumps[name] == .major && self[name]?.isReleased == true }
    for module in buildOrder where module.requires.keys.contains(where: isBroken) {
      bumps[module.name] = .major
    }
    // A module also uses its siblings' siblings, which only the ranges of those in between can hold up.
    let used = Set(bumps.keys.flatMap(closure).map(\.name))
    for var module in buildOrder where used.contains(module.name) {
      let ranges = next.raisedRanges(of: module)
      let bump = bumps[module.name] ?? (ranges == module.requires ? .nothing : .patch)
      module.version = module.version.bumped(module.isReleased ? bump : .major)
      module.requires = ranges
      next.modules = next.modules.map { $0.name == module.name ? module : $0 }
    }
    return next
  }

  /// The modules that `old` has otherwise, or not at all.
  func modules(changedSince old: BOM) -> [Module] { modules.filter { !old.modules.contains($0) } }

  private func raisedRanges(of module: Module) -> [String: Range<Version>] {
    var ranges = module.requires
    for (name, range) in module.requirements {
      guard let sibling = self[name] else { continue }
      let compatible = sibling.version.compatibleRange
      // A patch adds no API of its own, but may have raised the sibling's ranges.
      let lowest = sibling.requires.isEmpty ? compatible.lowerBound : sibling.version
      ranges[name] = max(range.lowerBound, lowest)..<max(range.upperBound, compatible.upperBound)
    }
    return ranges
  }
}
