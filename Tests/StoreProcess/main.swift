// Uses a page directory from a process of its own, for what one process cannot show.
// Usage: store-process write|killed|full|read-only FOLDER [NUMBER]

import Foundation
import PaginatorAsync
import PaginatorFileStore

let (command, folder) = (CommandLine.arguments[1], URL(fileURLWithPath: CommandLine.arguments[2]))
let number = CommandLine.arguments.dropFirst(3).first.flatMap { Int($0) } ?? 0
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

func limitFileSize(to bytes: rlim_t?) {
  #if canImport(Darwin)
    let resource = RLIMIT_FSIZE
  #else
    let resource = __rlimit_resource_t(RLIMIT_FSIZE.rawValue)
  #endif
  var limit = rlimit()
  getrlimit(resource, &limit)
  limit.rlim_cur = bytes ?? limit.rlim_max
  setrlimit(resource, &limit)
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
  // A write past the limit fails part-way, as on a full disk.
  signal(SIGXFSZ, SIG_IGN)
  limitFileSize(to: 200)
  let whileFull = try await writeRound()
  limitFileSize(to: nil)
  print(whileFull, try await writeRound(), separator: "\n")
case "read-only":
  // Permissions mean nothing to root.
  if getuid() == 0 {
    let nobody: uid_t = 65534
    guard chown(folder.path, nobody, gid_t(nobody)) == 0, setuid(nobody) == 0 else { exit(1) }
  }
  chmod(folder.path, 0o500)
  let whileReadOnly = try await writeRound()
  chmod(folder.path, 0o700)
  print(whileReadOnly, try await writeRound(), separator: "\n")
default:
  exit(2)
}
