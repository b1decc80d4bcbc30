// Uses a page directory from a process of its own, for what one process cannot show.
// Usage: store-process write|killed|full|read-only FOLDER [NUMBER]
//        store-process steps FOLDER STEP...
//        store-process actions FOLDER API-URL killed|full|finish [NUMBER...]

import Foundation
import PaginatorAsync
import PaginatorFileStore

let (command, folder) = (CommandLine.arguments[1], URL(fileURLWithPath: CommandLine.arguments[2]))
let number = CommandLine.arguments.dropFirst(3).first.flatMap { Int($0) } ?? 0
if command == "steps" {
  try await Steps(folder: folder).run(CommandLine.arguments.dropFirst(3))
  exit(0)
}
if command == "actions", let api = URL(string: CommandLine.arguments[3]) {
  try await Sender(folder: folder, api: api).run(Array(CommandLine.arguments.dropFirst(4)))
  exit(0)
}
let store = try PageDirectory(at: folder, maxBytes: 10_000_000).store(for: Int.self, scope: ["shared"])
let keys = ["a", "b", "c"]

/// Counts up from a random start, so that a torn or mixed page cannot pass for a whole one.
let source = CursorDataSource<Int> { _, _ in
  let start = Int.random(in: 0..<1_000_000)
  return CursorSlice(Array(start..<start + 500))
}
let paginator = CallbackPaginator(dataSource: source, store: store)

func writeRound() async throws -> String {
  for key in keys { _ = try await paginator.fetch(key: key, pageSize: 500, cachePolicy: .reload) }
  do { try await paginator.flush() } catch { return "\(error)" }
  return "saved"
}

switch command {
case "write":
  for _ in 0..<number { print(try await writeRound()) }
case "killed":
  _ = try await writeRound()
  Thread.detachNewThread { [number] in
    usleep(useconds_t(number))
    kill(getpid(), SIGKILL)
  }
  while true { _ = try await writeRound() }
case "full":
  limitFileSize(to: 200)
  let whileFull = try await writeRound()
  limitFileSize(to: nil)
  print(whileFull, try await writeRound(), separator: "\n")
case "read-only":
  giveUpRoot(keeping: folder)
  chmod(folder.path, 0o500)
  let whileReadOnly = try await writeRound()
  chmod(folder.path, 0o700)
  print(whileReadOnly, try await writeRound(), separator: "\n")
default:
  exit(2)
}
