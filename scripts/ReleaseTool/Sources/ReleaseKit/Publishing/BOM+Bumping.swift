import Foundation

extension BOM {
  /// The next BOM. A bumped module requires the siblings that it is released with, and one whose sibling takes a
  /// major bump takes one too, since it re-exports that sibling.
  func bumped(_ bumps: [String: Bump], on date: Date) -> BOM {
    var next = self
    next.version = version.nextCalendarVersion(on: date)
    var bumps = bumps
    for var module in buildOrder {
      if module.requires.keys.contains(where: { bumps[$0] == .major }) { bumps[module.name] = .major }
      guard let bump = bumps[module.name] else { continue }
      module.version = module.version.bumped(bump)
      for (name, range) in module.requirements {
        guard let compatible = next[name]?.version.compatibleRange else { continue }
        module.requires[name] =
          max(range.lowerBound, compatible.lowerBound)..<max(range.upperBound, compatible.upperBound)
      }
      next.modules = next.modules.map { $0.name == module.name ? module : $0 }
    }
    return next
  }
}
