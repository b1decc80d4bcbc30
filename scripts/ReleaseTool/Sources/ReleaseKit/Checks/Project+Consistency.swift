extension Project {
  /// Everything on which `bom` and `changelog` disagree with each other, the working tree or the history.
  func inconsistencies(of bom: BOM, changelog: Changelog) throws -> [Problem] {
    VersionCheck(bom: bom, history: history).problems
      + LayoutCheck(bom: bom, manifest: try manifest(), root: root).problems
      + ChangelogCheck(bom: bom, changelog: changelog).problems
  }
}
