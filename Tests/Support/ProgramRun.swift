import Foundation

/// One finished run of an executable from this package.
package struct ProgramRun: Sendable {
  package let status: Int32
  package let output: String
  package let errors: String

  package static func demo(_ arguments: [String], in folder: URL, closesOutput: Bool = false) async throws
    -> Self
  {
    try await Self("paginator-demo", arguments, in: folder, closesOutput: closesOutput)
  }

  /// With `closesOutput`, nobody reads the program's output, as after `head` has ended.
  package init(_ program: String, _ arguments: [String], in folder: URL? = nil, closesOutput: Bool = false)
    async throws
  {
    // Files, unlike pipes, cannot fill up and stall the program.
    let scratch = try ScratchFolder()
    defer { withExtendedLifetime(scratch) {} }
    let (outputFile, errorFile) = (
      scratch.url.appendingPathComponent("out"), scratch.url.appendingPathComponent("err")
    )
    for file in [outputFile, errorFile] { try Data().write(to: file) }
    let process = Process()
    process.executableURL = Self.products.appendingPathComponent(program)
    process.arguments = arguments
    process.currentDirectoryURL = folder ?? scratch.url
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

  /// Executables are built beside the tests, which are a bundle on macOS and a plain executable on Linux.
  private static var products: URL {
    final class Marker {}
    let bundle = Bundle(for: Marker.self).bundleURL
    return bundle.pathExtension == "xctest" ? bundle.deletingLastPathComponent() : bundle
  }
}
