import Foundation

/// The BOM at one commit, or in the working tree.
struct Revision {
  let bom: BOM
  /// Nil for the working tree.
  var commit: String?
}

/// A module as it stood in one revision.
struct ModuleRevision {
  let module: BOM.Module
  let revision: Revision

  var version: Version { module.version }
}

/// What has been released. A version is released by the first commit whose BOM names it, so no tags are needed.
struct History {
  /// Oldest first.
  private var revisions: [Revision] = []

  /// The releases that HEAD contains, and with `other` those of that commit too.
  init(_ git: Git, and other: String = "HEAD", skipping withdrawn: [String]) throws {
    guard git.resolve("HEAD") != nil else { return }
    let commits = try git(
      "rev-list", "--topo-order", "--reverse", "--full-history", "HEAD", other, "--", BOM.fileName)
    for commit in commits.lines where !withdrawn.contains(where: commit.hasPrefix) {
      // A commit that deleted or spoiled the file released nothing.
      var problems: [Problem] = []
      guard let bom = try? BOM(json: git.contents(of: BOM.fileName, at: commit), problems: &problems),
        problems.isEmpty
      else { continue }
      revisions.append(Revision(bom: bom, commit: commit))
    }
  }

  /// Each released BOM, lowest first.
  var boms: [Revision] { Self.firstOfEach(revisions, version: \.bom.version) }

  /// Each release of the module, lowest first.
  func releases(of name: String) -> [ModuleRevision] {
    let all = revisions.compactMap { revision in
      revision.bom.releasedModules.first { $0.name == name }.map {
        ModuleRevision(module: $0, revision: revision)
      }
    }
    return Self.firstOfEach(all, version: \.version)
  }

  func release(of module: BOM.Module) -> ModuleRevision? {
    releases(of: module.name).first { $0.version == module.version }
  }

  /// The history as it would be if `bom` were committed.
  func including(_ bom: BOM) -> History {
    var history = self
    history.revisions.append(Revision(bom: bom))
    return history
  }

  private static func firstOfEach<Element>(_ elements: [Element], version: (Element) -> Version) -> [Element]
  {
    var seen: Set<Version> = []
    return elements.filter { seen.insert(version($0)).inserted }.sorted { version($0) < version($1) }
  }
}
