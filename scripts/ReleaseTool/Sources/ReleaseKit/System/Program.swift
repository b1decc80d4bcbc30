import Foundation

/// One finished run of a program.
struct Program {
  let status: Int32
  let data: Data
  let errors: String

  var output: String { String(decoding: data, as: UTF8.self) }

  /// The streams are files, since a pipe would block once it is full.
  init(_ command: [String], input: String = "") throws {
    let scratch = try Scratch()
    defer { withExtendedLifetime(scratch) {} }
    let files = ["input", "output", "errors"].map { scratch.url / $0 }
    for (file, text) in zip(files, [input, "", ""]) { try file.write(text) }
    let (process, ended) = (Process(), DispatchSemaphore(value: 0))
    process.executableURL = URL(fileURLWithPath: "/usr/bin/env")
    process.arguments = command
    let streams = try files.map(FileHandle.init(forUpdating:))
    defer { for stream in streams { try? stream.close() } }
    (process.standardInput, process.standardOutput, process.standardError) = (
      streams[0], streams[1], streams[2]
    )
    process.terminationHandler = { _ in ended.signal() }
    try process.run()
    ended.wait()
    (status, data, errors) = (process.terminationStatus, try files[1].data(), try files[2].text())
  }

  /// The output of a command that must succeed, without its last line break.
  @discardableResult
  static func output(of command: [String], input: String = "") throws -> String {
    let run = try Program(command, input: input)
    guard run.status == 0 else {
      let shown = command.drop { $0 == "-u" || $0.hasPrefix("GIT_") }.prefix(6).joined(separator: " ")
      throw Failure("`\(shown)` failed:\n\(run.errors)\(run.output)".trimmed)
    }
    return run.output.trimmingCharacters(in: .newlines)
  }
}
