import Foundation
import PaginatorTesting
import TestSupport
import Testing

@testable import PaginatorFileStore

struct FormatTests {
  let disk: Disk

  init() throws { disk = try Disk() }

  static let fixtures = URL(fileURLWithPath: #filePath).deletingLastPathComponent().appendingPathComponent(
    "Fixtures")

  static let fullPage = PaginatorPage(
    content: ["één", "two/2", "🙂"], key: "k/1", prevKey: "", nextKey: "k/2",
    expirationTime: Date(timeIntervalSinceReferenceDate: (9e8).nextDown), totalCount: 42,
    metadata: ["etag": "\"abc\"", "": "\n"]
  ).with {
    $0.requestedAt = Date(timeIntervalSinceReferenceDate: (8e8).nextUp)
    $0.precedingItem = "zero"
    $0.isStale = true
  }

  @Test(arguments: [0, 1, 9]) func everyValueSurvives(level: Int) throws {
    let store = try disk.open(level: level).store(for: String.self, scope: [])
    try store.put(Self.fullPage)
    #expect(try store.get("k/1") == Self.fullPage)
  }

  @Test func formatOneFixturesOpenWhole() throws {
    let copy = disk.scratch.url.appendingPathComponent("copy")
    try FileManager.default.copyItem(at: Self.fixtures.appendingPathComponent("format-1"), to: copy)
    let directory = try PageDirectory(at: copy, maxBytes: 1_000_000)
    let search = directory.store(for: String.self, scope: ["search", "café / lamp"], schemaVersion: 7)
    #expect(try search.get("k/1") == Self.fullPage)
    let home = directory.store(for: Int.self, scope: ["home"])
    #expect(try home.keys() == ["", "after", "before"])
    #expect(try home.get("") == PaginatorPage(content: [], key: ""))
    #expect(try home.get("after") == PaginatorPage(content: Array(0..<100), key: "after"))
    #expect(try home.get("before")?.isStale == true)
  }

  @Test func everyCutAndEveryChangedByteIsAMiss() throws {
    let store = try disk.store()
    try store.put("k", [1, 2, 3])
    let file = try #require(disk.pageFiles.first)
    let good = [UInt8](try Data(contentsOf: file))
    let handle = try FileHandle(forWritingTo: file)
    func isServed(_ bytes: [UInt8]) throws -> Bool {
      try handle.seek(toOffset: 0)
      try handle.write(contentsOf: bytes)
      try handle.truncate(atOffset: UInt64(bytes.count))
      return (try? store.get("k")) != nil
    }
    var served = try good.indices.count { try isServed(Array(good[..<$0])) }
    for index in good.indices {
      served += try (1...UInt8.max).count { change in
        var bytes = good
        bytes[index] ^= change
        return try isServed(bytes)
      }
    }
    #expect(served == 0)
    #expect(try !isServed(good + [0]))
    #expect(try isServed(good))
  }

  @Test func newerFormatIsAMissAndNoError() throws {
    let store = try disk.store()
    try store.put("k", [1])
    try rewrite { $0[4] = 2 }
    #expect(try store.get("k") == nil)
  }

  @Test(arguments: [
    ((64 << 20) + 1, "64 MiB"), (Int(UInt32.max), "64 MiB"), (60 << 20, "damaged"), (2, "damaged"),
  ])
  func falseInflatedLengthIsRefused(claim: Int, message: String) throws {
    let store = try disk.store()
    try store.put("k", Array(0..<50))
    try rewrite { bytes in
      let headerEnd = 24 + Int(bytes[8])
      var forged = ByteWriter(bytes: Array(bytes[..<16]))
      forged.write(length: claim)
      forged.bytes += bytes[20..<headerEnd]
      forged.write(Zlib.checksum(forged.bytes[...]))
      bytes = forged.bytes + bytes[(headerEnd + 4)...]
    }
    #expect(store.problem("k").contains(message))
  }

  @Test func entriesAreListedWithoutTheirBodies() throws {
    let store = try disk.store()
    try store.put("k", [1])
    try rewrite { $0[$0.count - 1] ^= 1 }
    #expect(try store.keys() == ["k"])
    #expect(store.problem("k").contains("damaged"))
  }

  @Test func nameCollisionIsCaughtByTheHeader() throws {
    let store = try disk.store()
    try store.put("a", [1])
    let file = try #require(disk.pageFiles.first)
    let other = file.deletingLastPathComponent().appendingPathComponent(
      FileNames.page(PageID(key: "b", pageSize: 10)))
    try FileManager.default.copyItem(at: file, to: other)
    #expect(store.problem("b").contains("holds another page"))
    #expect(try store.keys() == ["a"])
  }

  @Test func anyTextMakesASafeDistinctName() throws {
    let texts = [
      "", ".", "..", "../../x", "/", "a", "A", "a\0b", "lamp", String(repeating: "é", count: 4000),
    ]
    let directory = try disk.open()
    let scopes = texts.map { [$0] } + [[], ["a", ""], ["", "a"]]
    for (number, scope) in scopes.enumerated() {
      for key in texts { try directory.store(for: String.self, scope: scope).put(key, ["\(number) \(key)"]) }
    }
    for (number, scope) in scopes.enumerated() {
      let store = directory.store(for: String.self, scope: scope)
      #expect(try texts.map { try store.get($0)?.content } == texts.map { ["\(number) \($0)"] })
    }
    #expect(Set(disk.pageFiles.map { $0.path.lowercased() }).count == scopes.count * texts.count)
    #expect(!disk.scratch.files.contains { $0.path.contains("lamp") })
  }

  @Test func codecIsPluggableAndIsPartOfTheIdentity() throws {
    struct Raw: PageCodec {
      let identifier = "raw"
      func encode(_ items: [UInt8]) -> Data { Data(items) }
      func decode(_ data: Data) -> [UInt8] { Array(data) }
    }
    let store = try disk.open().store(scope: [], codec: Raw())
    for content in [[], [UInt8](repeating: 0, count: 1 << 20)] {
      try store.put("k", content)
      #expect(try store.get("k")?.content.count == content.count)
    }
    #expect(try disk.store().problem("k").contains("codec"))
    #expect(throws: FileStoreError.self) {
      try store.put("huge", [UInt8](repeating: 0, count: (64 << 20) + 1))
    }
  }

  private func rewrite(_ change: (inout [UInt8]) -> Void) throws {
    let file = try #require(disk.pageFiles.first)
    var bytes = [UInt8](try Data(contentsOf: file))
    change(&bytes)
    try Data(bytes).write(to: file)
  }
}
