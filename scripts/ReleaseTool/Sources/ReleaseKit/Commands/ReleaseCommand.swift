import Foundation

struct ReleaseCommand: Command {
  static let help = """
    Usage: scripts/release [MODULE=major|minor|patch ...] [--out DIR [--base-url URL]] [--dry-run] [--push]

    Runs both checks and the last release's tests, and tags the versions in BOM.json. With bumps, given here or
    pending in changes/, it first commits a new BOM.json and CHANGELOG.md, and that needs notes: pending ones, or
    those under "## Unreleased". Without bumps it can be repeated, and changes nothing the second time. On a
    branch that lacks main's latest release it makes a hotfix, and records that on main.

      --out DIR       Write a bare repository for each module, and one for the BOM.
      --base-url URL  Where those repositories will be served from. By default, DIR's file URL.
      --dry-run       Check everything and say what would happen, but change nothing.
      --push          Push the branch and tags to origin, and each written repository to its URL.
    """

  private var release: Release

  init(_ arguments: [String], report: @escaping (String) -> Void) throws {
    let arguments = try Arguments(
      arguments, flags: ["--dry-run", "--push"], options: ["--out", "--base-url"])
    release = Release(report: report)
    release.isDryRun = arguments.flags.contains("--dry-run")
    release.remote = arguments.flags.contains("--push") ? "origin" : nil
    for word in arguments.words {
      guard let parts = word.groups(of: "^(.+)=(major|minor|patch)$").first, release.bumps[parts[1]] == nil
      else {
        throw Failure(usage: "\(word.quoted) is not a bump such as core=minor, or names a module twice.")
      }
      release.bumps[parts[1]] = Bump(rawValue: parts[2])
    }
    guard let path = arguments.options["--out"] else {
      guard arguments.options.isEmpty else { throw Failure(usage: "--base-url needs --out.") }
      return
    }
    let folder = URL(fileURLWithPath: path).standardizedFileURL
    guard folder.isFolder || !folder.exists else { throw Failure(usage: "\(path) is not a folder.") }
    // SwiftPM does not undo a file URL's percent-encoding.
    let baseURL = arguments.options["--base-url"] ?? "file://" + folder.path
    guard baseURL.matches(#"^([a-z][a-z0-9+]*://|[\w.-]+@[\w.-]+:).+$"#) else {
      throw Failure(
        usage: "--base-url must be an absolute URL, since SwiftPM cannot follow a relative one over HTTP.")
    }
    guard !baseURL.matches("^https?://[^/]*@") else {
      throw Failure(usage: "--base-url must hold no credentials, since it is published in the manifests.")
    }
    (release.folder, release.baseURL) = (folder, baseURL.replacing(pattern: "/+$", with: ""))
  }

  func run(in project: Project) throws { try release.run(in: project) }
}
