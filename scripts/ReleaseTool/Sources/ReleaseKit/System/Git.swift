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

  /// Deletes a file, and fails if it is not tracked.
  func remove(_ path: String) throws { try self("--literal-pathspecs", "rm", "--quiet", "--", path) }

  func commit(_ paths: [String], message: String) throws {
    try Program.output(of: command(["commit", "--quiet", "--message", message, "--"] + paths))
  }

  /// Puts `paths` back as they are in HEAD.
  func restore(_ paths: [String]) throws {
    try Program.output(of: command(["checkout", "HEAD", "--"] + paths))
  }

  /// Pushes all of `references` or none. It never forces, so a remote's tags cannot move.
  func push(_ references: [String], to remote: String) throws {
    try Program.output(of: command(["push", "--quiet", "--atomic", "--", remote] + references))
  }

  /// Under a git hook, the environment names the hook's own repository.
  private func command(_ arguments: [String]) -> [String] {
    ["-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE", "git", "-C", folder.path] + arguments
  }
}
