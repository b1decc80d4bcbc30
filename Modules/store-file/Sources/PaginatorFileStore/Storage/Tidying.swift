import Foundation

/// One pass over a whole directory: measure it, delete leftovers, and evict down to the limit.
struct Tidying {
  private struct Page {
    let folder: String
    let name: String
    let length: Int
    let lastUsedAt: Date
  }

  /// Room for the first line of the usage log.
  private static let logAllowance: Int64 = 16
  private static let abandonedAfter: TimeInterval = 600

  private(set) var usage = PageDirectoryUsage()
  private(set) var evictedCount = 0
  /// The first thing that went wrong. The pass goes on regardless.
  private(set) var error: (any Error)?
  private var pages: [Page] = []
  private var total: Int64 = 0

  init(_ root: OpenFolder, maxBytes: Int, now: Date) {
    attempt { _ in try UsageLog.reset(in: root) }
    attempt { tidying in try ScopeFolder.forEach(in: root) { try tidying.measure($0, now: now) } }
    evict(from: root, maxBytes: Int64(maxBytes) - Self.logAllowance)
    usage.pageCount = pages.count
    usage.byteCount = Int(clamping: pages.reduce(0) { $0 + Int64($1.length) })
    if !pages.isEmpty { attempt { try UsageLog.setTotal($0.total, in: root) } }
  }

  private mutating func attempt(_ step: (inout Self) throws -> Void) {
    do { try step(&self) } catch { self.error = self.error ?? error }
  }

  private mutating func measure(_ scope: ScopeFolder, now: Date) throws {
    let pageCount = pages.count
    try attemptAll(scope.folder.names()) { name in
      let writer = FileNames.writer(ofTemporary: name)
      guard FileNames.isPage(name) || writer != nil || name == FileNames.staleMark,
        let status = try scope.folder.status(of: name), status.isRegular
      else { return }
      if let writer, Self.isAbandoned(status, by: writer) { return try scope.folder.removeFile(name) }
      total += Int64(status.length)
      guard FileNames.isPage(name) else { return }
      // A page dated in the future would otherwise outlive every page read since the clock was set back.
      let lastUsedAt = status.modifiedAt > now + 60 ? .distantPast : status.modifiedAt
      pages.append(Page(folder: scope.name, name: name, length: status.length, lastUsedAt: lastUsedAt))
    }
    if pages.count == pageCount { try scope.removeIfEmpty() }
  }

  private mutating func evict(from root: OpenFolder, maxBytes: Int64) {
    guard total > maxBytes else { return }
    // A large directory frees a little extra, so that the next pass is many writes away.
    let target = maxBytes - total / Int64(max(pages.count, 1)) * Int64(pages.count / 32)
    var kept: [Page] = []
    var touchedFolders: Set<String> = []
    for page in pages.sorted(by: { $0.lastUsedAt < $1.lastUsedAt }) {
      let countBefore = evictedCount
      attempt { tidying in
        guard tidying.total > max(target, maxBytes - maxBytes / 16) else { return }
        try root.folder(page.folder)?.removeFile(page.name)
        tidying.total -= Int64(page.length)
        tidying.evictedCount += 1
        touchedFolders.insert(page.folder)
      }
      if evictedCount == countBefore { kept.append(page) }
    }
    pages = kept
    for name in touchedFolders.subtracting(kept.map(\.folder)) {
      attempt { _ in
        try root.folder(name).map { ScopeFolder(root: root, name: name, folder: $0) }?.removeIfEmpty()
      }
    }
  }

  private static func isAbandoned(_ status: FileStatus, by writer: pid_t) -> Bool {
    // Signal 0 only asks whether the process exists.
    (kill(writer, 0) != 0 && errno == ESRCH) || abs(status.modifiedAt.timeIntervalSinceNow) > abandonedAfter
  }
}
