import Foundation

/// One pass over a whole directory: measure it, delete leftovers, and evict down to the limits.
struct Tidying {
  private struct Page {
    let folder: String
    let name: String
    let size: Footprint
    let lastUsedAt: Date
  }

  private static let abandonedAfter: TimeInterval = 600

  private(set) var usage = PageDirectoryUsage()
  private(set) var evictedCount = 0
  /// The first thing that went wrong. The pass goes on regardless.
  private(set) var error: (any Error)?
  private var pages: [Page] = []
  /// For each scope, its number of pages, and the disk that its folder and mark take.
  private var folders: [String: (pageCount: Int, disk: Int64)] = [:]
  private var total = Footprint()

  /// `limit.disk` is `max` where there is no such limit.
  init(_ root: OpenFolder, limit: Footprint, now: Date) {
    let limitsDisk = limit.disk < .max
    attempt { _ in try UsageLog.reset(in: root) }
    attempt { tidying in try ScopeFolder.forEach(in: root) { try tidying.measure($0, now: now) } }
    var logDisk: Int64 = 0
    attempt { tidying in
      let status = try root.status()
      logDisk = status.blockSize
      tidying.total.disk &+= try status.disk &+ (root.status(of: FileNames.backupTag)?.disk ?? 0)
    }
    let isMeasured = error == nil
    evict(
      from: root,
      limit: Footprint(
        length: limit.length - UsageLog.allowance(withDisk: limitsDisk), disk: limit.disk - logDisk))
    guard !pages.isEmpty else { return }
    usage.pageCount = pages.count
    usage.byteCount = Int(clamping: pages.reduce(0) { $0 &+ $1.size.length })
    usage.diskByteCount = Int(clamping: total.disk &+ logDisk)
    // Other processes would trust a total that leaves out a folder.
    if isMeasured { attempt { try UsageLog.setTotal($0.total, withDisk: limitsDisk, in: root) } }
  }

  private mutating func attempt(_ step: (inout Self) throws -> Void) {
    do { try step(&self) } catch { self.error = self.error ?? error }
  }

  private mutating func measure(_ scope: ScopeFolder, now: Date) throws {
    var own = (pageCount: 0, disk: try scope.folder.status().disk)
    total.disk &+= own.disk
    defer { folders[scope.name] = own }
    try attemptAll(scope.folder.names()) { name in
      let writer = FileNames.writer(ofTemporary: name)
      guard FileNames.isPage(name) || writer != nil || name == FileNames.staleMark,
        let status = try scope.folder.status(of: name), status.isRegular
      else { return }
      if let writer, Self.isAbandoned(status, by: writer) { return try scope.folder.removeFile(name) }
      let size = Footprint(length: Int64(status.length), disk: status.disk)
      total += size
      if name == FileNames.staleMark { own.disk &+= size.disk }
      guard FileNames.isPage(name) else { return }
      // A page dated in the future would otherwise outlive every page read since the clock was set back.
      let lastUsedAt = status.modifiedAt > now + 60 ? .distantPast : status.modifiedAt
      pages.append(Page(folder: scope.name, name: name, size: size, lastUsedAt: lastUsedAt))
      own.pageCount += 1
    }
    if own.pageCount == 0, try scope.removeIfEmpty() { total.disk &-= own.disk }
  }

  private mutating func evict(from root: OpenFolder, limit: Footprint) {
    // A large directory frees a little extra, so that the next pass is many writes away.
    func extra(_ total: Int64, _ limit: Int64) -> Int64 {
      min(total / Int64(max(pages.count, 1)) * Int64(pages.count / 32), limit / 16)
    }
    var target = limit
    if total.length > limit.length { target.length -= extra(total.length, limit.length) }
    // The log overstates the disk, so waiting for the very limit would take ever closer passes.
    let extraDisk = extra(total.disk, limit.disk)
    if total.disk > limit.disk - extraDisk / 2 { target.disk -= extraDisk }
    guard total.exceeds(target) else { return }
    pages = pages.sorted { $0.lastUsedAt < $1.lastUsedAt }.filter { page in
      let countBefore = evictedCount
      if total.exceeds(target) { attempt { try $0.evict(page, from: root) } }
      return evictedCount == countBefore
    }
  }

  private mutating func evict(_ page: Page, from root: OpenFolder) throws {
    let scope = try ScopeFolder(named: page.folder, in: root)
    try scope?.folder.removeFile(page.name)
    total -= page.size
    evictedCount += 1
    folders[page.folder]?.pageCount -= 1
    if let own = folders[page.folder], own.pageCount == 0, try scope?.removeIfEmpty() ?? true {
      total.disk &-= own.disk
    }
  }

  private static func isAbandoned(_ status: FileStatus, by writer: pid_t) -> Bool {
    // Signal 0 only asks whether the process exists.
    (kill(writer, 0) != 0 && errno == ESRCH) || abs(status.modifiedAt.timeIntervalSinceNow) > abandonedAfter
  }
}
