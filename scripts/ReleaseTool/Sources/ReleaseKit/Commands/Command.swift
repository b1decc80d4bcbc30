import Foundation

/// One of the commands in scripts/.
protocol Command {
  static var help: String { get }

  init(_ arguments: [String], report: @escaping (String) -> Void) throws
  func run(in project: Project) throws
}

/// Runs the command `name` on the checkout at `root`, and gives its exit status: 0 for success, 1 for problems
/// found, and 2 for a wrong command line.
public func runCommand(
  _ name: String, _ arguments: [String], root: URL, output: @escaping (String) -> Void,
  errors: (String) -> Void
) -> Int32 {
  let commands: [String: any Command.Type] = [
    "check-compatibility": CheckCompatibilityCommand.self, "api-diff": APIDiffCommand.self,
    "release": ReleaseCommand.self,
  ]
  do {
    guard let type = commands[name] else { throw Failure(usage: "There is no such command.") }
    if arguments.contains("--help") || arguments.contains("-h") {
      output(type.help)
      return 0
    }
    let (command, project) = (try type.init(arguments, report: output), try Project(root: root))
    if project.isShallow {
      errors(
        "\(name): warning: this clone is shallow, so earlier releases are NOT checked. Run `git fetch --unshallow`."
      )
    }
    try command.run(in: project)
    return 0
  } catch {
    errors("\(name): \((error as? Failure)?.description ?? error.localizedDescription)")
    return (error as? Failure)?.status ?? 1
  }
}
