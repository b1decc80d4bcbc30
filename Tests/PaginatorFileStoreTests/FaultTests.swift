import Foundation
import PaginatorAsync
import PaginatorFileStore
import PaginatorTesting
import TestSupport
import Testing

struct FaultTests {
  let disk: Disk
  let files = FileManager.default

  init() throws { disk = try Disk() }

  @Test func pageOfAnOlderModelIsAReportedMissAndIsFetchedAgain() async throws {
    struct Old: Codable { var id = 1 }
    struct New: Codable {
      var id = 1
      var title: String
    }
    let directory = try disk.open()
    for key in ["a", "b"] { try directory.store(for: Old.self, scope: []).put(key, [Old()]) }
    let store = directory.store(for: New.self, scope: [])
    let paginator = disk.paginator(
      InlineSource { PaginatorPage(content: [New(title: "t")], key: $0.key) }, store)
    for key in ["a", "b"] { #expect(try await paginator.fetch(key: key, pageSize: 10).origin == .source) }
    try await paginator.flush()
    #expect(
      disk.events.events(.storeFailure).map { $0.error?.underlyingError is DecodingError } == [true, true])
    #expect(try store.get("a")?.content.first?.title == "t")
    #expect(
      directory.store(for: New.self, scope: [], schemaVersion: 2).problem("a").contains("schema version 1"))
  }

  @Test func foreignFileInAPagesPlaceHarmsNoOther() throws {
    let store = try disk.store()
    try store.put("a", [1])
    try Data("<html>".utf8).write(to: #require(disk.pageFiles.first))
    try store.put("b", [2])
    #expect(store.problem("a").contains("not in the page format"))
    #expect(try store.keys() == ["b"])
  }

  @Test func recoversWhenTheFolderIsDeletedMidRun() throws {
    let store = try disk.store()
    try store.put("a", [1])
    try files.removeItem(at: disk.scratch.url)
    #expect(try store.get("a") == nil)
    try store.put("b", [2])
    #expect(try store.keys() == ["b"])
  }

  @Test func purgeDeletesEveryPageAndNothingElse() async throws {
    let account = PaginatorGroup()
    let directory = try disk.open(group: account)
    let store = directory.store(for: Int.self, scope: ["home"])
    try store.put("a", [1])
    let scopeFolder = try #require(disk.pageFiles.first).deletingLastPathComponent()
    let foreign = [
      scopeFolder.appendingPathComponent("notes.txt"), disk.scratch.url.appendingPathComponent("x.tmp"),
    ]
    for file in foreign { try Data([1]).write(to: file) }
    try disk.store("from", "another launch").put("b", [2])

    try await account.purge()
    #expect(throws: PaginatorError.self) { try store.put("late", [3]) }
    #expect(Set(disk.filesButThePurgeMark.map(\.path)) == Set(foreign.map(\.path)))
    #expect(throws: PaginatorError.self) { try disk.open(group: account) }
  }

  @Test func linksAreNeitherFollowedNorDeleted() async throws {
    let outside = try Disk()
    try outside.store("linked").put("a", [1])
    try outside.store("home").put("a", [2])
    try disk.store("home").put("a", [3])
    let own = try #require(disk.pageFiles.first)
    try files.removeItem(at: own)
    for target in outside.pageFiles {
      let folder = target.deletingLastPathComponent()
      let isHome = folder.lastPathComponent == own.deletingLastPathComponent().lastPathComponent
      try files.createSymbolicLink(
        at: isHome ? own : disk.scratch.url.appendingPathComponent(folder.lastPathComponent),
        withDestinationURL: isHome ? target : folder)
    }
    for scope in ["home", "linked"] { #expect(throws: (any Error).self) { try disk.store(scope).get("a") } }
    #expect(throws: (any Error).self) { try disk.store("linked").put("b", [4]) }
    try await disk.open().removeScopes(startingWith: [])
    #expect(outside.pageFiles.count == 2)
    #expect((try? files.destinationOfSymbolicLink(atPath: own.path)) != nil)
  }

  @Test func namedPipeInAPagesPlaceDoesNotBlock() throws {
    let store = try disk.store()
    try store.put("a", [1])
    let file = try #require(disk.pageFiles.first)
    try files.removeItem(at: file)
    mkfifo(file.path, 0o600)
    #expect(store.problem("a").contains("no file"))
  }

  @Test func abandonedTemporaryFilesAreCleanedAndLiveOnesKept() throws {
    try disk.store().put("a", [1])
    let folder = try #require(disk.pageFiles.first).deletingLastPathComponent()
    let temporaries = ["\(Int32.max)-1", "\(getpid())-2", "\(getpid())-3"].map {
      folder.appendingPathComponent(".paginator-temporary-\($0)")
    }
    for file in temporaries { try Data([1]).write(to: file) }
    try files.setAttributes([.modificationDate: Date() - 3600], ofItemAtPath: temporaries[1].path)
    try disk.store().put("b", [2])
    #expect(temporaries.map { files.fileExists(atPath: $0.path) } == [false, false, true])
  }

  @Test func filesArePrivateToTheUser() throws {
    let root = disk.scratch.url.appendingPathComponent("made/here")
    try PageDirectory(at: root, maxBytes: 100_000).store(for: Int.self, scope: []).put("a", [1])
    let modes = try files.subpathsOfDirectory(atPath: disk.scratch.url.path).map {
      try files.attributesOfItem(atPath: disk.scratch.url.appendingPathComponent($0).path)[.posixPermissions]
        as? Int
    }
    #expect(Set(modes) == [0o600, 0o700])
  }

  @Test func invalidationHoldsAcrossLaunches() async throws {
    let paginator = disk.paginator(countingSource(), try disk.store())
    for key in ["a", "b"] { _ = try await paginator.fetch(key: key, pageSize: 10) }
    try await paginator.flush()
    paginator.invalidate()
    _ = try await paginator.fetch(key: "b", pageSize: 10)
    try await paginator.flush()
    let pages = try ["a", "b"].compactMap { try disk.store().get($0) }
    #expect(pages.map(\.isStale) == [true, false])
    #expect(pages.map(\.content) == [[1], [3]])
  }

  @Test func laterRequestedPageIsKeptUnlessItIsFromTheFuture() throws {
    let store = try disk.store()
    func put(_ item: Int, requestedAt: Date) throws -> [Int]? {
      try store.put(PaginatorPage(content: [item], key: "a").with { $0.requestedAt = requestedAt })
      return try store.get("a")?.content
    }
    let now = disk.clock.now
    #expect(try [put(1, requestedAt: now), put(2, requestedAt: now - 1)] == [[1], [1]])
    #expect(try [put(3, requestedAt: now + 99), put(4, requestedAt: now)] == [[3], [4]])
  }
}
