import Foundation

/// The bare repository of a generated package. It only ever gains tags.
struct PackageRepository {
  let name: String
  /// Every release, lowest first.
  let versions: [GeneratedPackage]
  private let git: Git
  private let source: Git

  init(name: String, versions: [GeneratedPackage], in folder: URL, source: Git) {
    (self.name, self.versions, self.source) = (name, versions, source)
    git = Git(folder: folder / "\(name).git")
  }

  private var exists: Bool { (try? git("rev-parse", "--git-dir")) == "." }

  var unwrittenVersions: [Version] {
    versions.map(\.version).filter { !exists || git.commit(ofTag: "\($0)") == nil }
  }

  /// The tags that are there already, and are not what would be written.
  func conflicts() throws -> [Problem] {
    guard exists else {
      guard git.folder.exists else { return [] }
      return [
        Problem(
          "\(git.folder.path) is not a bare repository.", mend: "move it away, or choose another folder.")
      ]
    }
    return try versions.compactMap { package in
      guard let commit = git.commit(ofTag: "\(package.version)") else { return nil }
      let manifest = try git("show", "\(commit):Package.swift")
      if let url = package.dependencyURLs.first(where: { !manifest.contains($0.quoted) }) {
        return Problem(
          "\(name) \(package.version) is published with a URL other than \(url), and a tag never moves.",
          mend: "give the same --base-url as before, or another folder.")
      }
      guard try !holdsSources(of: package, at: commit) else { return nil }
      return Problem(
        "\(name) \(package.version) is published with other sources, and a tag never moves.",
        mend:
          "merge the commit that released it, or if it was never pushed, delete it from \(git.folder.path).")
    }
  }

  /// Takes over the tags that `remote` has published, so that new versions follow on from them.
  func fetchTags(from remote: String) throws {
    try create()
    try git("fetch", "--quiet", "--no-tags", "--", remote, "refs/tags/*:refs/tags/*")
  }

  /// Writing the same history anywhere gives the same commits.
  func write() throws {
    try create()
    for (index, package) in versions.enumerated() where git.commit(ofTag: "\(package.version)") == nil {
      // A hotfix branches off, so that later versions keep the commits that they were published with.
      let parent = versions[..<index].last { source.isAncestor($0.commit ?? "HEAD", of: package.commit) }
      let commit = try commit(package, after: parent.flatMap { git.commit(ofTag: "\($0.version)") })
      try git("update-ref", "refs/tags/\(package.version)", commit, "")
    }
    if let highest = versions.last {
      try git("update-ref", "refs/heads/main", "refs/tags/\(highest.version)")
    }
    // This lets a plain file server host the folder.
    try git("update-server-info")
  }

  func push(to remote: String, isTrial: Bool) throws {
    try git.push(
      ["refs/heads/main"] + versions.map { "refs/tags/\($0.version)" }, to: remote, isTrial: isTrial)
  }

  private func create() throws {
    guard !git.folder.exists else { return }
    try git.folder.makeFolder()
    try git("init", "--quiet", "--bare", "--initial-branch=main")
  }

  private func holdsSources(of package: GeneratedPackage, at commit: String) throws -> Bool {
    switch package.sources {
    case .folder(let path):
      git.resolve("\(commit):Sources") == source.resolve("\(package.commit ?? "HEAD"):\(path)")
    case .file:
      try git("show", "\(commit):Package.swift").groups(of: "exact: .*")
        == package.manifest.groups(of: "exact: .*")
    }
  }

  private func commit(_ package: GeneratedPackage, after parent: String?) throws -> String {
    let release = package.commit ?? "HEAD"
    let sources =
      switch package.sources {
      case .folder(let path): try copy("\(release):\(path)")
      case .file(let text):
        try tree(folders: [package.product: tree(files: ["Exports.swift": git.blob(text)])])
      }
    var files = try ["LICENSE": copy("\(release):LICENSE"), "Package.swift": git.blob(package.manifest)]
    files["README.md"] = try package.readme.map(git.blob)
    let root = try tree(files: files, folders: ["Sources": sources])
    let author = try source(
      "show", "--no-patch", "--no-show-signature", "--date=raw", "--format=%an <%ae> %cd", release)
    let text = """
      tree \(root)
      \(parent.map { "parent \($0)\n" } ?? "")author \(author)
      committer \(author)

      Release \(name) \(package.version)

      """
    return try git("hash-object", "-w", "-t", "commit", "--stdin", input: text)
  }

  /// Copies a file or a folder from the project's repository.
  private func copy(_ name: String) throws -> String {
    let object = try source("rev-parse", "--verify", name)
    try source(
      "pack-objects", "--quiet", "--revs", (git.folder / "objects/pack/pack").path, input: object + "\n")
    return object
  }

  private func tree(files: [String: String] = [:], folders: [String: String] = [:]) throws -> String {
    let entries = files.map { "100644 blob \($1)\t\($0)\n" } + folders.map { "040000 tree \($1)\t\($0)\n" }
    return try git("mktree", input: entries.joined())
  }
}
