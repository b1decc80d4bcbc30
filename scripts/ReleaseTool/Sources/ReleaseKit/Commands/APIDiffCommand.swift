struct APIDiffCommand: Command {
  static let help = """
    Usage: scripts/api-diff [MODULE...]

    Prints how each module's public API in the working tree differs from its last release, and fails if
    BOM.json's version, with the bumps pending in changes/, is too small for that: a break needs a major
    bump, and an addition a minor one.
    API inside an #if is also compared by its source text, since this platform may not compile it.
    """

  private let names: [String]
  private let report: (String) -> Void

  init(_ arguments: [String], report: @escaping (String) -> Void) throws {
    (names, self.report) = (try Arguments(arguments).words, report)
  }

  func run(in project: Project) throws {
    let current = try project.wellFormedBOM()
    let bom = try ReleasePlan(after: current, in: project).bom
    let modules = names.isEmpty ? bom.modules : try bom.modules(named: names)
    try APIGate(project: project, bom: bom, report: report).problems(in: modules).throwIfAny()
    report(
      "The versions in \(BOM.fileName)\(bom == current ? "" : ", with the pending bumps,") allow every change."
    )
  }
}
