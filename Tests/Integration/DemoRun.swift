import Foundation

/// One finished run of the demo's executable.
struct DemoRun {
  let status: Int32
  let output: String
  let errors: String

  /// Runs the demo in `folder`. With `closesOutput`, nobody reads its output, as after `head` has ended.
  init(_ arguments: [String], in folder: URL, closesOutput: Bool = false) async throws {
    // Files, unlike pipes, cannot fill up and stall the demo.
    let (outputFile, errorFile) = (folder.appendingPathComponent("out"), folder.appendingPathComponent("err"))
    for file in [outputFile, errorFile] { try Data().write(to: file) }
    let process = Process()
    process.executableURL = Self.executable
    process.arguments = arguments
    process.currentDirectoryURL = folder
    process.standardError = try FileHandle(forWritingTo: errorFile)
    process.standardOutput = try closesOutput ? Self.closedPipe() : FileHandle(forWritingTo: outputFile)
    status = try await withCheckedThrowingContinuation { continuation in
      process.terminationHandler = { continuation.resume(returning: $0.terminationStatus) }
      do { try process.run() } catch { continuation.resume(throwing: error) }
    }
    output = try String(contentsOf: outputFile, encoding: .utf8)
    errors = try String(contentsOf: errorFile, encoding: .utf8)
  }

  private static func closedPipe() throws -> FileHandle {
    let pipe = Pipe()
    try pipe.fileHandleForReading.close()
    return pipe.fileHandleForWriting
  }

  /// It is built beside the tests, which are a bundle on macOS and a plain executable on Linux.
  private static var executable: URL {
    final class Marker {}
    let bundle = Bundle(for: Marker.self).bundleURL
    let folder = bundle.pathExtension == "xctest" ? bundle.deletingLastPathComponent() : bundle
    return folder.appendingPathComponent("paginator-demo")
  }
}
