import Foundation
import PaginatorFileStore
import TestSupport
import Testing

/// Deletes and invalidations, where the system refuses to open pages or to write.
struct RefusalTests {
  let disk: Disk
  let locked = ["put a/locked k", "put a/open k", "put b k", "lock a/locked"]

  init() throws { disk = try Disk() }

  @Test(arguments: ["remove-scopes a", "list a/locked", "clear-key a/locked k"])
  func pageThatCannotBeOpenedIsAnError(step: String) async throws {
    #expect(try await disk.outcome(of: locked + [step]).contains("Permission denied"))
  }

  @Test(arguments: [("a/open", "miss"), ("b", "fresh")])
  func removingAPrefixGoesOnPastSuchAPage(scope: String, page: String) async throws {
    #expect(try await disk.outcome(of: locked + ["remove-scopes a", "get \(scope) k"]) == page)
  }

  @Test func lockedPageOfAnotherScopeIsKept() async throws {
    let steps = locked + ["remove-scopes b", "unlock a/locked", "get a/locked k"]
    #expect(try await disk.outcome(of: steps) == "fresh")
  }

  @Test(arguments: [
    (["put a/locked later", "remove-scopes a"], "1"), (["remove-scopes a/locked"], "2"),
    (["remove a/locked k"], "2"), (["remove-all a/locked"], "2"), (["purge"], "0"),
  ])
  func lockedPageIsDeletedWhereItsScopeIsKnown(steps: [String], left: String) async throws {
    #expect(try await disk.outcome(of: locked + steps + ["count"]) == left)
  }

  @Test(arguments: ["damaged", "temporary"]) func folderThatTellsNoScopeGoesWithAnyPrefix(kind: String)
    async throws
  {
    try disk.store("a", "feed").put("k", [1])
    let file = try #require(disk.pageFiles.first)
    if kind == "damaged" {
      try Data(contentsOf: file).dropLast().write(to: file)
    } else {
      try FileManager.default.moveItem(
        at: file, to: file.deletingLastPathComponent().appendingPathComponent(".paginator-temporary-1-1"))
    }
    try await disk.open().removeScopes(startingWith: ["a"])
    #expect(disk.scratch.files == [])
  }

  @Test func linkInAPagesPlaceIsLeftOutOfTheList() throws {
    let store = try disk.store()
    try store.put("a", [1])
    let file = try #require(disk.pageFiles.first)
    try FileManager.default.removeItem(at: file)
    try FileManager.default.createSymbolicLink(at: file, withDestinationURL: disk.scratch.url)
    #expect(try store.keys() == [])
  }

  @Test func invalidationHoldsOverLockedPages() async throws {
    let steps = locked + ["invalidate a/locked", "unlock a/locked", "get a/locked k"]
    #expect(try await disk.outcome(of: steps) == "stale")
  }

  @Test(arguments: [
    [], ["invalidate a", "put a k"], ["fill", "invalidate a", "free", "invalidate a", "put a k"],
  ])
  func invalidationOnAFullDiskKeepsThePages(before: [String]) async throws {
    let steps = ["put a k"] + before + ["fill", "invalidate a", "get a k"]
    #expect(try await disk.outcome(of: steps) == "stale")
  }

  @Test(arguments: [[], ["invalidate a"], ["lock a"]])
  func pageWrittenBetweenTwoFullDisksIsNotFresh(meanwhile: [String]) async throws {
    let first = ["put a k", "fill", "invalidate a", "free", "put a k"]
    #expect(try await disk.outcome(of: first + meanwhile + ["fill", "invalidate a", "get a k"]) == "miss")
  }
}
