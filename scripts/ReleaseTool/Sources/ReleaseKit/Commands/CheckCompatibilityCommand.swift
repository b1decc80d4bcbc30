import Foundation

struct CheckCompatibilityCommand: Command {
  static let help = """
    Usage: scripts/check-compatibility [--lowest] [PACKAGE.RESOLVED]

    Checks that BOM.json is well formed, follows on from earlier releases, and agrees with Package.swift,
    Modules/ and CHANGELOG.md, and that the pending changes in changes/ are well formed.

      --lowest          Also build each module against the lowest siblings that its ranges allow,
                        once the pending changes are released.
      PACKAGE.RESOLVED  Instead, say whether an app's pins work together, and which BOM they match.
                        Give the file, or the app's folder, Xcode project or workspace.
    """

  private let arguments: Arguments
  private let report: (String) -> Void

  init(_ arguments: [String], report: @escaping (String) -> Void) throws {
    (self.arguments, self.report) = (try Arguments(arguments, flags: ["--lowest"]), report)
    guard self.arguments.words.count + self.arguments.flags.count <= 1 else {
      throw Failure(usage: "Give either --lowest or one Package.resolved.")
    }
  }

  func run(in project: Project) throws {
    if let path = arguments.words.first {
      let check = PinCheck(
        try Pin.all(at: URL(fileURLWithPath: path)),
        history: project.history.including(try project.wellFormedBOM()),
        rootPackage: try project.manifest().name)
      try check.problems.throwIfAny()
      return report(check.summary)
    }
    var problems: [Problem] = []
    let bom = try project.bom(problems: &problems)
    let pending = try PendingChange.all(in: project.root, for: bom, problems: &problems).flatMap(\.bumps.keys)
    _ = try Waivers(in: project.root)
    try (problems + project.inconsistencies(of: bom, changelog: project.changelog(), pending: Set(pending)))
      .throwIfAny()
    let next = try ReleasePlan(after: bom, in: project).bom
    if next != bom {
      report("The pending changes would release \(next.modules(changedSince: bom).map(\.title).listed).")
      try VersionCheck(bom: next, history: project.history, pending: []).problems.throwIfAny()
    }
    if arguments.flags.contains("--lowest") {
      try LowestSiblingsCheck(project: project, bom: next, report: report).problems().throwIfAny()
    }
    report("BOM \(bom.version) is consistent: \(bom.modules.map(\.title).listed).")
  }
}
