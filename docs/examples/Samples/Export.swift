import Foundation
import PaginatorAsync

/// Walks a feed from where the last call stopped.
///
/// A kill between a page's rows and its checkpoint gives that page again, so `save` should replace rows by
/// ID. After `feedChanged` or `invalidKey`, delete the checkpoint and start again.
nonisolated func export(
  _ paginator: some Paginator<Post>, checkpoint: URL, save: ([Post]) async throws -> Void
) async throws {
  let isResuming = FileManager.default.fileExists(atPath: checkpoint.path)
  let key = isResuming ? try String(contentsOf: checkpoint, encoding: .utf8) : nil
  for try await page in paginator.pages(from: key, pageSize: 200, cachePolicy: .reload) {
    try await save(page.content)
    try page.resumeKey().write(to: checkpoint, atomically: true, encoding: .utf8)
  }
}
