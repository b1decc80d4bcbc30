import Foundation
import ReleaseKit

let arguments = CommandLine.arguments
guard arguments.count >= 3 else {
  print("Usage: release-tool ROOT COMMAND [ARGUMENT...]. The commands in scripts/ call it.")
  exit(2)
}
exit(
  runCommand(
    arguments[2], Array(arguments.dropFirst(3)), root: URL(fileURLWithPath: arguments[1]),
    output: { FileHandle.standardOutput.write(Data(($0 + "\n").utf8)) },
    errors: { FileHandle.standardError.write(Data(($0 + "\n").utf8)) }))
