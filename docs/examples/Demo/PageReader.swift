import Foundation
import PaginatorAsync
import SQLiteExample

/// Reads as a person would, and shows where each page came from and how long it took to appear.
struct PageReader {
  let pageSize: Int
  let pageLimit: Int
  let readingTime: Duration

  func read(_ paginator: some Paginator<SQLiteRow>) async throws {
    var number = 0
    var wait = Wait()
    for try await page in paginator.pages(pageSize: pageSize, readAhead: 2) {
      number += 1
      try Console.print("Page \(number): \(wait.summary(of: page))\n\(TextTable.text(of: page.content))\n")
      if page.nextKey == nil {
        try Console.print("That is the whole table.")
      } else if number == pageLimit {
        try Console.print("More pages follow: ask for them with --pages N, or for every row with --json.")
        break
      }
      try await Task.sleep(for: readingTime)
      wait = Wait()
    }

    wait = Wait()
    let first = try await paginator.fetch(key: paginator.firstKey, pageSize: pageSize)
    try Console.print("Page 1 again: \(wait.summary(of: first))")
  }
}

/// The time from asking for a page to having it.
private struct Wait {
  private let date = Date()
  private let start = ContinuousClock.now

  func summary(of page: PaginatorPage<SQLiteRow>) -> String {
    let waited = ContinuousClock.now - start
    let wasReadAhead = page.origin == .source && page.requestedAt < date
    return
      "from \(page.origin)\(page.isStale ? " (stale)" : wasReadAhead ? " (read ahead)" : ""), waited \(waited.inMilliseconds)"
  }
}
