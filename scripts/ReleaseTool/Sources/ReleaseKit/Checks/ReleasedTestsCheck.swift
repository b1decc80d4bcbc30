import Foundation

/// Runs the tests of the release before a BOM, unedited, on that BOM's modules. The API gate sees only signatures.
struct ReleasedTestsCheck {
  /// These need servers that only scripts/test starts.
  private static let serverTests = #"^ServerTests\."#

  let project: Project
  let release: Revision
  let report: (String) -> Void

  func problems() throws -> [Problem] {
    guard let last = project.history.boms.last(where: { $0.bom.version < release.bom.version }),
      let commit = last.commit,
      try project.manifest(at: commit).targets.contains(where: { $0.type == "test" })
    else { return [] }
    let version = last.bom.version
    if let broken = last.bom.releasedModules.first(where: {
      release.bom[$0.name]?.version.major != $0.version.major
    }) {
      report("The tests of \(version) are not run, since \(broken.name) takes a major bump.")
      return []
    }
    let waived = try Waivers(in: project.root).tests(of: version)
    for waiver in waived { report("The test \(waiver.test) of \(version) is waived: \(waiver.reason)") }
    let skipped =
      [Self.serverTests]
      + waived.map { "[./]" + NSRegularExpression.escapedPattern(for: $0.test) + #"(\(|$|/\w+\.swift)"# }
    let run = try Program(
      ["swift", "test", "--package-path", try package(testedAt: commit, last.bom).path]
        + skipped.flatMap { ["--skip", $0] })
    guard run.status != 0 else {
      report("The tests of \(version) pass on the new modules.")
      return []
    }
    let lines = (run.output + run.errors).lines
    let failures = Set(lines.filter { $0.matches(#"error: |recorded an issue|Fatal"#) }).sorted().prefix(20)
    return [
      Problem(
        "The tests of \(version) fail on the new modules:\n"
          + (failures.isEmpty ? lines.suffix(20) : failures).map { "  " + $0 }.joined(separator: "\n"),
        mend: "restore the behaviour, or if a test asserted a wrong result, waive it in \(Waivers.fileName).")
    ]
  }

  /// The earlier release's files, with the new modules in place of its own.
  private func package(testedAt commit: String, _ bom: BOM) throws -> URL {
    let folder = try project.export([], at: commit)
    try FileManager.default.removeItem(at: folder / "Modules")
    try FileManager.default.copyItem(
      at: project.files(at: release.commit) / "Modules", to: folder / "Modules")

    let manifest = try project.manifest(at: release.commit)
    let targets = release.bom.modules.flatMap(manifest.targets).map {
      $0.declaration(withPath: true, dependency: \.quoted)
    }
    try (folder / "Package.swift").write(
      (folder / "Package.swift").text() + """

        package.targets.removeAll { $0.path?.hasPrefix("Modules/") == true }
        package.targets += [\(targets.listed)]

        """)
    // Tests of internals are no promise. Their files stay, since a target needs one.
    let internals = #"@testable\s+import\s+(\#(bom.modules.map(\.product).joined(separator: "|")))\b"#
    for file in (folder / "Tests").swiftFiles where try file.text().matches(internals) {
      try file.write("")
      // A neighbour that borrows from its suite, as in `FormatTests.fixtures`, would no longer compile.
      let suite = NSRegularExpression.escapedPattern(for: file.deletingPathExtension().lastPathComponent)
      let neighbours = file.deletingLastPathComponent().swiftFiles
      for other in neighbours where try other.text().matches(#"\b\#(suite)\."#) { try other.write("") }
    }
    return folder
  }
}
