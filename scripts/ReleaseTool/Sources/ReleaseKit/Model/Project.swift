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
    // A BOM that cannot be read is reported by the command that reads it.
    var problems: [Problem] = []
    let bom = try? BOM(json: (root / BOM.fileName).data(), problems: &problems)
    history = try History(git, skipping: bom?.withdrawn ?? [])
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
    let folder = try export(["Package.swift", "Modules"], at: commit)
    exports[commit] = folder
    return folder
  }

  /// A new folder with `paths`, or with none all files, as they were at `commit`.
  func export(_ paths: [String], at commit: String) throws -> URL {
    let (folder, archive) = (try scratch.newFolder(), (try scratch.newFolder() / "files.tar").path)
    try Program.output(of: git.command(["archive", "--output", archive, commit] + paths))
    try Program.output(of: ["tar", "-xf", archive, "-C", folder.path])
    return folder
  }

  /// Whether `path` at `later`, or with nil in the working tree, differs from what it was in `release`.
  func hasChanged(_ path: String, since release: Revision, at later: String? = nil) throws -> Bool {
    guard let commit = release.commit else { return false }
    if let later { return git.resolve("\(commit):\(path)") != git.resolve("\(later):\(path)") }
    return try !git("diff", "--name-only", commit, "--", path).isEmpty
      || !git("ls-files", "--others", "--exclude-standard", "--", path).isEmpty
  }
}
