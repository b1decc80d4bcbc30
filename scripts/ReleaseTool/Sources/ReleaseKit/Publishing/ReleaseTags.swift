/// The tags that every release so far should have in the project's own repository.
struct ReleaseTags {
  /// A nil commit is the one that is about to be made.
  private let tags: [(name: String, commit: String?)]
  private let git: Git

  init(_ history: History, bom: BOM, git: Git) {
    self.git = git
    tags =
      bom.modules.flatMap { history.releases(of: $0.name) }.map { ($0.module.tag, $0.revision.commit) }
      + history.boms.map { ("\($0.bom.version)", $0.commit) }
  }

  var missing: [String] { tags.map(\.name).filter { git.commit(ofTag: $0) == nil } }

  /// What the tags, here or at `remote`, say against this release.
  func conflicts(remote: String?) throws -> [Problem] {
    var published: [String: String] = [:]
    // An annotated tag is listed twice, the second time with its commit.
    for line in try remote.map({ try git("ls-remote", "--tags", "--", $0) })?.groups(
      of: #"(\w+)\trefs/tags/([^\s^]+)"#) ?? []
    {
      published[line[2]] = line[1]
    }
    return try unmergedReleases(published: published) + movedTags(published: published)
  }

  /// Releases from other branches, after which this one's versions would go back or be given twice.
  private func unmergedReleases(published: [String: String]) throws -> [Problem] {
    let others = Set(try git("tag", "--list").lines + published.keys).subtracting(tags.map(\.name))
    return others.compactMap(Version.init).sorted()
      .filter { $0.isCalendarVersion && !git.isAncestor(published["\($0)"] ?? "refs/tags/\($0)", of: nil) }
      .map { Problem("The release \($0) is not in this branch's history.", mend: "merge its tag.") }
  }

  private func movedTags(published: [String: String]) -> [Problem] {
    tags.compactMap { name, commit in
      let places = [git.commit(ofTag: name), published[name]].compactMap { $0 }
      guard let other = places.first(where: { $0 != commit }) else { return nil }
      return Problem(
        "The tag \(name) is on \(other.prefix(12)), which did not release that version, and a tag never moves.",
        mend: "merge the commit that it is on, or delete the tag if it was never published.")
    }
  }

  func make() throws {
    for (name, commit) in tags where git.commit(ofTag: name) == nil {
      try git("update-ref", "refs/tags/\(name)", commit ?? "HEAD", "")
    }
  }

  func push(with branches: [String], to remote: String, isTrial: Bool) throws {
    try git.push(branches + tags.map { "refs/tags/\($0.name)" }, to: remote, isTrial: isTrial)
  }
}
