import Foundation
import PaginatorFileStore
import TestSupport
import Testing

struct PrivacyTests {
  let disk: Disk

  init() throws { disk = try Disk() }

  var isExcluded: Bool {
    #if canImport(Darwin)
      let url = URL(fileURLWithPath: disk.scratch.url.path)
      return (try? url.resourceValues(forKeys: [.isExcludedFromBackupKey]))?.isExcludedFromBackup == true
    #else
      let tag = try? String(
        contentsOf: disk.scratch.url.appendingPathComponent("CACHEDIR.TAG"), encoding: .utf8)
      return tag == "Signature: 8a477f597d28d172789f06886806bc55\n"
    #endif
  }

  @Test(arguments: [false, true]) func folderIsExcludedFromBackupsOnRequest(excludes: Bool) throws {
    _ = try disk.open { $0.isExcludedFromBackup = excludes }
    #expect(isExcluded == excludes)
  }

  @Test(arguments: [false, true]) func exclusionOutlivesTheFolder(isRemadeByAnother: Bool) throws {
    let store = try disk.open { $0.isExcludedFromBackup = true }.store(for: Int.self, scope: [])
    try store.put("a", [1])
    try FileManager.default.removeItem(at: disk.scratch.url)
    if isRemadeByAnother { try disk.store().put("b", [2]) }
    try store.put("a", [1])
    #expect(isExcluded)
  }

  @Test func protectedPageReadsBack() throws {
    try disk.open { $0.fileProtection = .complete }.store(for: Int.self, scope: []).put("a", [1])
    #expect(try disk.store().get("a")?.content == [1])
  }
}
