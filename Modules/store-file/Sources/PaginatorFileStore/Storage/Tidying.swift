import Foundation
import PaginatorCore

/// One pass over a whole directory: measure it, delete leftovers, and evict down to the limit.
struct Tidying {
  private struct Page {
    let folder: String
    let name: String
    let length: Int
    let disk: Int64
    var lastUsedAt: Date
  }

  private static let abandonedAfter: TimeInterval = 600
  private static let rootRecordName = FileNames.page(.rootRecord)

  private(set) var usage = PageDirectoryUsage()
  private(set) var evictedCount = 0
  /// The first thing that went wrong. The pass goes on regardless.
  private(set) var error: (any Error)?
  private var pages: [Page] = []
  /// For each scope, its number of pages, and the disk that its folder, mark and backup tag take.
  private var folders: [String: (pageCount: Int, disk: Int64)] = [:]
  private var total: Int64 = 0

  init(_ root: OpenFolder, limit: Int64, now: Date) {
    attempt { _ in try UsageLog.reset(in: root) }
    attempt { tidying in try ScopeFolder.forEach(in: root) { try tidying.measure($0, now: now) } }
    var logDisk: Int64 = 0
    attempt { tidying in
      let status = try root.status()
      logDisk = status.blockSize
      tidying.total &+= status.disk
    }
    let isMeasured = error == nil
    evict(from: root, limit: limit - logDisk)
    guard !pages.isEmpty else { return }
    usage.pageCount = pages.count
    usage.byteCount = Int(clamping: pages.reduce(Int64(0)) { $0 &+ Int64($1.length) })
    usage.diskByteCount = Int(clamping: total &+ logDisk)
    // Other processes would trust a total that leaves out a folder.
    if isMeasured { attempt { try UsageLog.setTotal($0.total, in: root) } }
  }

  private mutating func attempt(_ step: (inout Self) throws -> Void) {
    do { try step(&self) } catch { self.error = self.error ?? error }
  }

  private mutating func measure(_ scope: ScopeFolder, now: Date) throws {
    // Pages that were stored with no exclusion get it here. A failure comes up again at the scope's next write.
    try? scope.excludeFromBackups()
    var own = (pageCount: 0, disk: try scope.folder.status().disk)
    total &+= own.disk
    defer { folders[scope.name] = own }
    try attemptAll(scope.folder.names()) { name in
      let writer = FileNames.writer(ofTemporary: name)
      let goesWithFolder = name == FileNames.staleMark || name == FileNames.backupTag
      guard FileNames.isPage(name) || writer != nil || goesWithFolder,
        let status = try scope.folder.status(of: name), status.isRegular
      else { return }
      if let writer, Self.isAbandoned(status, by: writer) { return try scope.folder.removeFile(name) }
      total &+= status.disk
      if goesWithFolder { own.disk &+= status.disk }
      guard FileNames.isPage(name) else { return }
      // A page dated in the future would otherwise outlive every page read since the clock was set back.
      let lastUsedAt = status.modifiedAt > now + 60 ? .distantPast : status.modifiedAt
      pages.append(
        Page(folder: scope.name, name: name, length: status.length, disk: status.disk, lastUsedAt: lastUsedAt)
      )
      own.pageCount += 1
    }
    if own.pageCount == 0, try scope.removeIfEmpty() { total &-= own.disk }
    keepRootRecord(among: pages.indices.suffix(own.pageCount))
  }

  /// Has a feed's root record go after all of its pages, which would otherwise pass as fresh without the app's edits.
  private mutating func keepRootRecord(among scope: Range<Int>) {
    guard let root = scope.first(where: { pages[$0].name == Self.rootRecordName }),
      let latest = pages[scope].map(\.lastUsedAt).max()
    else { return }
    pages[root].lastUsedAt = latest + 0.001
  }

  private mutating func evict(from root: OpenFolder, limit: Int64) {
    guard total > limit, !pages.isEmpty else { return }
    // A large directory frees a little extra, so that the next pass is many writes away.
    let extra = min(total / Int64(pages.count) * Int64(pages.count / 32), limit / 16)
    pages = pages.sorted { $0.lastUsedAt < $1.lastUsedAt }.filter { page in
      let countBefore = evictedCount
      if total > limit - extra { attempt { try $0.evict(page, from: root) } }
      return evictedCount == countBefore
    }
  }

  private mutating func evict(_ page: Page, from root: OpenFolder) throws {
    let scope = try ScopeFolder(named: page.folder, in: root)
    try scope?.folder.removeFile(page.name)
    total &-= page.disk
    evictedCount += 1
    folders[page.folder]?.pageCount -= 1
    if let own = folders[page.folder], own.pageCount == 0, try scope?.removeIfEmpty() ?? true {
      total &-= own.disk
    }
  }

  private static func isAbandoned(_ status: FileStatus, by writer: pid_t) -> Bool {
    // Signal 0 only asks whether the process exists.
    (kill(writer, 0) != 0 && errno == ESRCH) || abs(status.modifiedAt.timeIntervalSinceNow) > abandonedAfter
  }
}
