import Foundation

/// The checkout that the commands work on.
final class Project {
  let root: URL
  let git: Git
  let history: History
  let isShallow: Bool
  let scratch: Scratch
  private var exports: [String: URL] = [:]
  private var manifests: [String: RootManifest] = [:]

  init(root: URL) throws {
    self.root = root
    git = Git(folder: root)
    guard (try? git("rev-parse", "--show-prefix")) == "" else {
      throw Failure(
        "\(root.path) is not a git clone, and releases are found in the history of \(BOM.fileName).")
    }
    isShallow = try git("rev-parse", "--is-shallow-repository") == "true"
    history = try History(git)
    scratch = try Scratch()
  }

  func bom(problems: inout [Problem]) throws -> BOM {
    try BOM(json: (root / BOM.fileName).data(), problems: &problems)
  }

  func wellFormedBOM() throws -> BOM {
    var problems: [Problem] = []
    let bom = try bom(problems: &problems)
    try problems.throwIfAny()
    return bom
  }

  func changelog() throws -> Changelog { Changelog(try (root / Changelog.fileName).text()) }

  func manifest(at commit: String? = nil) throws -> RootManifest {
    let text = try (files(at: commit) / "Package.swift").text()
    let manifest = try manifests[text] ?? RootManifest.evaluating(text)
    manifests[text] = manifest
    return manifest
  }

  /// A folder with the manifest and the modules as they were at `commit`.
  func files(at commit: String?) throws -> URL {
    guard let commit else { return root }
    if let folder = exports[commit] { return folder }
    let folder = try scratch.newFolder()
    let archive = (folder / "files.tar").path
    try git("archive", "--output", archive, commit, "Package.swift", "Modules")
    try Program.output(of: ["tar", "-xf", archive, "-C", folder.path])
    exports[commit] = folder
    return folder
  }

  /// Whether the module's sources in the working tree differ from those of `release`.
  func hasChanged(since release: ModuleRevision) throws -> Bool {
    guard let commit = release.revision.commit else { return false }
    let path = release.module.sourcesPath
    return try !git("diff", "--name-only", commit, "--", path).isEmpty
      || !git("ls-files", "--others", "--exclude-standard", "--", path).isEmpty
  }
}
