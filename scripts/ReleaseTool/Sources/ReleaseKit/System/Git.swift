import Foundation

/// A git repository, bare or not.
struct Git {
  let folder: URL

  @discardableResult
  func callAsFunction(_ arguments: String..., input: String = "") throws -> String {
    try Program.output(of: command(arguments), input: input)
  }

  func contents(of path: String, at commit: String) throws -> Data {
    try Program(command(["cat-file", "blob", "\(commit):\(path)"])).data
  }

  /// The object that `name` stands for, or nil if there is none.
  func resolve(_ name: String) -> String? { try? self("rev-parse", "--verify", "--quiet", name) }

  /// The full name of the current branch, if there is one.
  var branch: String? { try? self("symbolic-ref", "--quiet", "HEAD") }

  func commit(ofTag tag: String) -> String? { resolve("refs/tags/\(tag)^{commit}") }

  /// The commit that a remote has under a full name.
  func tip(of reference: String, at remote: String) throws -> String? {
    try self("ls-remote", "--", remote, reference).split(separator: "\t").first.map(String.init)
  }

  /// Nil stands for the commit that is about to be made on HEAD.
  func isAncestor(_ commit: String?, of later: String?) -> Bool {
    guard let commit else { return later == nil }
    return (try? self("merge-base", "--is-ancestor", commit, later ?? "HEAD")) != nil
  }

  /// Stores a file's text, and gives its object.
  func blob(_ text: String) throws -> String { try self("hash-object", "-w", "--stdin", input: text) }

  /// Gives a tree like `tree`, in which the file at `path` has that text. Nothing is checked out.
  func tree(_ tree: String?, writing text: String, to path: ArraySlice<String>) throws -> String {
    guard let name = path.first else { return try blob(text) }
    let object = try self.tree(tree.flatMap { resolve("\($0):\(name)") }, writing: text, to: path.dropFirst())
    let others = try tree.map { try self("ls-tree", $0).lines.filter { !$0.hasSuffix("\t\(name)") } } ?? []
    let entry = "\(path.count == 1 ? "100644 blob" : "040000 tree") \(object)\t\(name)"
    return try self("mktree", input: (others + [entry]).joined(separator: "\n") + "\n")
  }

  /// Deletes a file, and fails if it is not tracked.
  func remove(_ path: String) throws { try self("--literal-pathspecs", "rm", "--quiet", "--", path) }

  func commit(_ paths: [String], message: String) throws {
    try Program.output(of: command(["add", "--"] + paths.filter { (folder / $0).exists }))
    try Program.output(of: command(["commit", "--quiet", "--message", message, "--"] + paths))
  }

  /// Puts `paths` back as they are in HEAD, which deletes those that it lacks.
  func restore(_ paths: [String]) throws {
    try Program.output(of: command(["restore", "--source=HEAD", "--staged", "--worktree", "--"] + paths))
  }

  /// Pushes all of `references` or none. It never forces, so a remote's tags cannot move.
  func push(_ references: [String], to remote: String, isTrial: Bool) throws {
    try Program.output(
      of: command(
        ["push", "--quiet", "--atomic"] + (isTrial ? ["--dry-run"] : []) + ["--", remote] + references))
  }

  /// Under a git hook, the environment names the hook's own repository.
  func command(_ arguments: [String]) -> [String] {
    ["-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE", "git", "-C", folder.path] + arguments
  }
}
