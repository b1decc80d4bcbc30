extension Project {
  /// Everything on which `bom` and `changelog` disagree with each other, the working tree or the history.
  func inconsistencies(of bom: BOM, changelog: Changelog, pending: Set<String> = []) throws -> [Problem] {
    VersionCheck(bom: bom, history: history, pending: pending).problems
      + LayoutCheck(bom: bom, manifest: try manifest(), root: root).problems
      + ChangelogCheck(bom: bom, changelog: changelog).problems
      + VersionTable.problems(
        in: root, releasedAs: history.boms.contains { $0.bom.version == bom.version } ? bom : nil)
  }
}
