/// Says whether the versions that an app has pinned work together.
struct PinCheck {
  private let history: History
  private let rootPackage: String
  /// The pins that are ours, by package.
  private let pins: [String: Pin]
  private let moduleNames: [String]

  init(_ pins: [Pin], history: History, rootPackage: String) {
    let names = Set(history.boms.flatMap { $0.bom.releasedModules.map(\.name) })
    let ours = names.map { BOM.packagePrefix + $0 } + [BOM.package, rootPackage]
    self.history = history
    self.rootPackage = rootPackage
    self.pins = Dictionary(pins.filter { ours.contains($0.package) }.map { ($0.package, $0) }) { $1 }
    moduleNames = names.filter { name in pins.contains { $0.package == BOM.packagePrefix + name } }.sorted()
  }

  var problems: [Problem] {
    guard !pins.isEmpty else {
      return [
        Problem(
          "The file pins neither \(rootPackage) nor any of its modules.",
          mend: "resolve the app, and give its Package.resolved.")
      ]
    }
    var problems = pins.sorted { $0.key < $1.key }.compactMap { package, pin in
      pin.unreleasedTarget.map {
        Problem(
          "\(package) is pinned to \($0), which cannot be checked.", mend: "depend on a released version.")
      }
    }
    if pins[rootPackage] != nil, pins.count > 1 {
      problems.append(
        Problem(
          "\(rootPackage) is mixed with the modules' own packages, whose targets conflict with it.",
          mend: "depend on one or the other."))
    }
    return problems + moduleNames.flatMap(moduleProblems) + [rootPackage, BOM.package].flatMap(bomProblems)
  }

  /// What is pinned, and the BOMs that have all of it.
  var summary: String {
    let pinnedBOM = (pins[rootPackage] ?? pins[BOM.package])?.version
    let matches = history.boms.map(\.bom).filter { bom in
      (pinnedBOM ?? bom.version) == bom.version
        && moduleNames.allSatisfy { bom[$0]?.version == version(of: $0) }
    }
    let titles = pins.sorted { $0.key < $1.key }.compactMap { package, pin in
      pin.version.map { "\(package) \($0)" }
    }
    return "These work together: \(titles.listed).\n"
      + (matches.isEmpty
        ? "They match no BOM: their ranges admit each other, but they were not released together."
        : "They match BOM \(matches.map(\.version).listed).")
  }

  private func version(of name: String) -> Version? { pins[BOM.packagePrefix + name]?.version }

  private func moduleProblems(_ name: String) -> [Problem] {
    guard let pinned = version(of: name) else { return [] }
    let releases = history.releases(of: name).map(\.module)
    guard let module = releases.first(where: { $0.version == pinned }) else {
      return [Self.unknown(name, pinned, among: releases.map(\.version))]
    }
    return module.requirements.compactMap { sibling, range in
      guard moduleNames.contains(sibling) else {
        return Problem(
          "\(module.title) requires \(sibling), which is not pinned.",
          mend: "run `swift package resolve` in the app.")
      }
      guard let found = version(of: sibling), !range.contains(found) else { return nil }
      // Moving the pin that is behind comes first, since an app that mixes two majors is in the middle of an upgrade.
      let admitted = history.releases(of: sibling).map(\.module).last { range.contains($0.version) }
      let admitting = releases.last { $0.requires[sibling]?.contains(found) == true }
      let isSiblingBehind = found < range.lowerBound
      let choices = isSiblingBehind ? [admitted, admitting] : [admitting, admitted]
      return Problem(
        "\(module.title) requires \(sibling) \(range), and \(found) is pinned.",
        mend: choices.compactMap { $0.map { "pin \($0.title)" } }.joined(separator: ", or ") + ".")
    }
  }

  private func bomProblems(_ package: String) -> [Problem] {
    guard let pinned = pins[package]?.version else { return [] }
    let boms = history.boms.map(\.bom)
    guard let bom = boms.first(where: { $0.version == pinned }) else {
      return [Self.unknown(package, pinned, among: boms.map(\.version))]
    }
    return bom.modules.compactMap { module in
      guard let found = version(of: module.name), found != module.version else { return nil }
      return Problem(
        "BOM \(pinned) has \(module.title), and \(found) is pinned.",
        mend: "pin \(module.title), or another BOM.")
    }
  }

  private static func unknown(_ name: String, _ version: Version, among known: [Version]) -> Problem {
    Problem(
      "\(name) \(version) is not a known release.",
      mend: "pin one of \(known.suffix(5).listed), or update this clone.")
  }
}
