import Foundation

/// Checks that a BOM, Package.swift and Modules/ describe the same modules.
struct LayoutCheck {
  let bom: BOM
  let manifest: RootManifest
  let root: URL

  var problems: [Problem] {
    var problems = bom.modules.flatMap(problems)
    for folder in (root / "Modules").subfolders where bom[folder] == nil {
      problems.append(
        Problem(
          "Modules/\(folder) is not in the BOM.", mend: "add it to \(BOM.fileName), or delete the folder."))
    }
    for product in manifest.products where !bom.modules.contains(where: { $0.product == product.name }) {
      problems.append(
        Problem(
          "Package.swift's product \(product.name) is not in the BOM.",
          mend: "add its module to \(BOM.fileName), or remove the product."))
    }
    if !manifest.dependencies.isEmpty {
      problems.append(
        Problem(
          "Package.swift depends on another package.", mend: "remove it; the modules' own packages could not."
        ))
    }
    return problems
  }

  private func problems(of module: BOM.Module) -> [Problem] {
    var problems: [Problem] = []
    let (targets, sources) = (manifest.targets(of: module), module.sourcesPath)
    if manifest.products.first(where: { $0.name == module.product })?.targets != [module.product]
      || !targets.contains(where: { $0.name == module.product })
    {
      problems.append(
        Problem(
          "Package.swift has no product \(module.product) made of \(sources)/\(module.product).",
          mend: "add it, or correct \(module.name)'s product in \(BOM.fileName)."))
    }
    let folders = Set((root / sources).subfolders.map { "\(sources)/\($0)" })
    for path in folders.symmetricDifference(targets.compactMap(\.path)).sorted() {
      problems.append(
        folders.contains(path)
          ? Problem("\(path) is no target in Package.swift.", mend: "add the target, or delete the folder.")
          : Problem(
            "\(path) is missing.", mend: "restore the folder, or remove its target from Package.swift."))
    }
    for target in targets where !target.isPlain || target.path != "\(sources)/\(target.name)" {
      problems.append(
        Problem(
          "The target \(target.name) has a path, settings, conditions or a kind of resource that \(module.package) would lose.",
          mend: "remove them, or teach GeneratedPackage to write them."))
    }
    for path in targets.flatMap({ target in target.resources.map { "\(target.path ?? "")/\($0.path)" } })
    where !(root / path).exists || path.contains("../") {
      problems.append(
        Problem(
          "The resource \(path) is not in its target's folder.",
          mend: "put it there, or remove it from Package.swift."))
    }
    return problems + requirementProblems(of: module, targets: targets)
  }

  private func requirementProblems(of module: BOM.Module, targets: [RootManifest.Target]) -> [Problem] {
    let used = Set(targets.flatMap(\.dependencyNames)).subtracting(targets.map(\.name))
    let required = Set(module.requires.keys.compactMap { bom[$0]?.product })
    return used.symmetricDifference(required).sorted().map { product in
      Problem(
        used.contains(product)
          ? "\(module.name) depends on \(product) in Package.swift, and has no range for it in the BOM."
          : "\(module.name) has a range for \(product) in the BOM, and does not depend on it in Package.swift.",
        mend: "name the same siblings in both.")
    }
  }
}
