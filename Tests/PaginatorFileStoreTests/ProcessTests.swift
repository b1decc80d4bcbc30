import Foundation
import PaginatorFileStore
import TestSupport
import Testing

/// The other process writes the pages a, b and c, each 500 consecutive numbers.
struct ProcessTests {
  let disk: Disk

  init() throws { disk = try Disk() }

  func run(_ command: String, _ number: Int = 0) async throws -> ProgramRun {
    try await ProgramRun("store-process", [command, disk.scratch.url.path, "\(number)"])
  }

  func pagesAreWhole() throws -> Bool {
    let store = try disk.store("shared")
    return try ["a", "b", "c"].allSatisfy { key in
      guard let content = try store.get(key, size: 500)?.content, let start = content.first else {
        return false
      }
      return content == Array(start..<start + 500)
    }
  }

  @Test func writerKilledAtRandomMomentsLeavesWholePages() async throws {
    var random = SeededRandom(seed: 1)
    for _ in seedsToRun(of: 0..<200) {
      #expect(try await run("killed", random.int(below: 8000)).status == SIGKILL)
      #expect(try pagesAreWhole())
    }
    _ = try await disk.open().usage()
    #expect(!disk.scratch.files.contains { $0.path.contains("temporary") })
  }

  @Test func readerNeverSeesATornPageWhileTwoProcessesWrite() async throws {
    _ = try await run("write", 1)
    let isWriting = Box(true)
    let writers = Task {
      defer { isWriting.value = false }
      async let first = run("write", 100)
      async let second = run("write", 100)
      return try await first.output + second.output
    }
    repeat {
      #expect(try pagesAreWhole())
      _ = try await disk.open().usage()
    } while isWriting.value
    #expect(try await writers.value == String(repeating: "saved\n", count: 200))
  }

  @Test(arguments: [("full", "File too large"), ("read-only", "Permission denied")])
  func unwritableDiskFailsNoFetchAndRecovers(command: String, cause: String) async throws {
    let lines = try await run(command).output.split(separator: "\n")
    #expect(lines.first?.contains(cause) == true)
    #expect(lines.last == "saved")
    #expect(try pagesAreWhole())
    #expect(!disk.scratch.files.contains { $0.path.contains("temporary") })
  }
}
