import Foundation
import PaginatorCore

/// The untyped work of a directory. It holds no descriptor between calls, so it recovers by itself when the
/// folder is deleted or replaced. `Sendable` is guarded by `changeLock` and `purgeLock`.
final class PageStorage: @unchecked Sendable {
  let root: String
  private let limit: Footprint
  private let config: PageDirectoryConfig

  /// Held while files are added or tidied, so that a purge comes wholly before or after. Reads never take it.
  private let changeLock = NSLock()
  private var hasTidied = false
  private var unreportedEvictions = 0
  private let purgeLock = NSLock()
  private var wasPurged = false

  init(root: String, maxBytes: Int, config: PageDirectoryConfig) {
    self.root = root
    limit = Footprint(length: Int64(maxBytes), disk: config.maxDiskBytes.map(Int64.init) ?? .max)
    self.config = config
  }

  private var isPurged: Bool { purgeLock.withLock { wasPurged } }

  func open() throws {
    do {
      // A disk that is full now may have room later, and must not keep the app from starting.
      try unless(ENOSPC, EDQUOT) {
        let folder = try OpenFolder.making(path: root, syncs: config.syncsWrites)
        // A failure here comes up again, and is reported, at the first write.
        try? excludeFromBackup(folder)
      }
    } catch {
      throw PaginatorError(.storeFailed, underlyingError: error)
    }
    // A launch that only reads must still come within a lowered limit, but not while the first page loads.
    _ = config.clock.schedule(after: .seconds(2)) { [weak self] in
      self?.inBackground { [weak self] in self?.tidyOnce() }
    }
  }

  func inBackground(_ work: @escaping @Sendable () -> Void) {
    config.clock.enqueue(on: .global(qos: .utility), work)
  }

  func existingScope(_ scope: [String]) throws -> ScopeFolder? {
    try existingRoot().flatMap { try ScopeFolder(named: FileNames.folder(for: scope), in: $0) }
  }

  /// Runs a delete in the scope's folder. If the folder is gone, before or after, that too is synced.
  func delete(in scope: [String], _ body: (ScopeFolder) throws -> Void) throws {
    guard let root = try existingRoot() else { return }
    let name = FileNames.folder(for: scope)
    if let folder = try ScopeFolder(named: name, in: root) { try body(folder) }
    if config.syncsWrites, try root.status(of: name) == nil { try root.sync() }
  }

  func read(_ identity: PageIdentity, countingAsUse: Bool) throws -> (header: PageHeader, body: Data)? {
    guard !isPurged, let scope = try existingScope(identity.scope),
      let (file, status) = try scope.folder.file(FileNames.page(identity.id)),
      let page = try PageFile(length: status.length, reading: file.read)
    else { return nil }
    if let mismatch = page.header.identity.mismatch(with: identity) { throw mismatch }
    let body = try page.body(reading: file.read)
    var header = page.header
    if try header.staleMark != scope.staleMark() { header.values.isStale = true }
    // A read-only folder cannot record the use, and its pages are no worse for that.
    if countingAsUse { try? file.setTime(config.clock.timestamp()) }
    return (header, body)
  }

  func write(_ header: PageHeader, body: Data) throws -> PageWriteReceipt {
    var header = header
    if let scope = try existingScope(header.identity.scope) {
      if let length = lengthOfLaterPage(than: header, in: scope) {
        return PageWriteReceipt(byteCount: length)
      }
      header.staleMark = try scope.staleMark()
    }
    let bytes = try PageFile.bytes(header: header, body: body, level: config.compressionLevel)
    let now = config.clock.timestamp()
    return try changeLock.withLock {
      guard !isPurged else { throw PaginatorError(.purged) }
      try keepInLimits(againIfVanished { try place(bytes, as: header.identity, at: now) }, now: now)
      var receipt = PageWriteReceipt(byteCount: bytes.count)
      swap(&receipt.evictedCount, &unreportedEvictions)
      return receipt
    }
  }

  func markAllStale(in scope: [String]) throws {
    let now = config.clock.now
    try changeLock.withLock {
      guard !isPurged else { return }
      try againIfVanished {
        guard let scope = try existingScope(scope) else { return }
        let isFirst = try scope.folder.status(of: FileNames.staleMark) == nil
        try scope.changeStaleMark()
        // A first mark takes a block. The invalidation holds whatever becomes of the books.
        guard isFirst else { return }
        try? UsageLog.add(8, in: scope.root)
        if config.maxDiskBytes != nil { try? keepInLimits(scope.root, now: now) }
      }
    }
  }

  func tidy() throws -> PageDirectoryUsage {
    let now = config.clock.now
    return try changeLock.withLock {
      guard !isPurged, let root = try existingRoot() else { return PageDirectoryUsage() }
      let tidying = tidy(root, now: now)
      if let error = tidying.error { throw error }
      return tidying.usage
    }
  }

  func removeScopes(startingWith prefix: [String]) throws {
    try changeLock.withLock {
      guard let root = try existingRoot() else { return }
      try attempt {
        try ScopeFolder.forEach(in: root) { folder in
          // A folder whose scope no page tells may be one of them, and has nothing that this release can read.
          let isMatch =
            try prefix.isEmpty || folder.name == FileNames.folder(for: prefix)
            || folder.scope()?.starts(with: prefix) ?? true
          if isMatch { try folder.removeAll() }
        }
        try UsageLog.reset(in: root)
      } andThen: {
        try root.sync()
      }
    }
  }

  func purge() throws {
    purgeLock.withLock { wasPurged = true }
    try removeScopes(startingWith: [])
  }

  private func existingRoot() throws -> OpenFolder? { try OpenFolder(path: root, syncs: config.syncsWrites) }

  private func excludeFromBackup(_ folder: OpenFolder) throws {
    if config.isExcludedFromBackup { try BackupExclusion.apply(to: folder, at: root) }
  }

  /// Why a page of this length could not stay even if it were the only one.
  private func excess(ofLength length: Int, in root: OpenFolder) throws -> FileStoreError? {
    if length >= limit.length {
      return FileStoreError("a page takes \(length) bytes, and the directory's limit is \(limit.length)")
    }
    guard config.maxDiskBytes != nil else { return nil }
    let status = try root.status()
    // The scope's folder, its mark, the log and the backup tag may take a block each.
    let disk = status.blocks(for: Int64(length)) &+ status.disk &+ 4 * status.blockSize
    guard disk > limit.disk else { return nil }
    return FileStoreError(
      "a page and its folders take \(disk) bytes of disk, and maxDiskBytes is \(limit.disk)")
  }

  private func keepInLimits(_ root: OpenFolder, now: Date) throws {
    let allowed = Footprint(length: limit.length - 16, disk: limit.disk)
    if hasTidied, UsageLog.bound(in: root)?.exceeds(allowed) == false { return }
    if let error = tidy(root, now: now).error { throw error }
  }

  /// A failure here comes up again, and is reported, at the first write.
  private func tidyOnce() {
    if !changeLock.withLock({ hasTidied }) { _ = try? tidy() }
  }

  private func tidy(_ root: OpenFolder, now: Date) -> Tidying {
    let tidying = Tidying(root, limit: limit, now: now)
    hasTidied = tidying.error == nil
    unreportedEvictions += tidying.evictedCount
    return tidying
  }

  /// Another instance or process may have stored a page that was requested later. One that cannot be read is
  /// replaced.
  private func lengthOfLaterPage(than header: PageHeader, in scope: ScopeFolder) -> Int? {
    guard let (stored, status) = try? scope.header(of: FileNames.page(header.identity.id)),
      stored.identity == header.identity,
      stored.values.requestedAt > header.values.requestedAt,
      !config.clock.isInFuture(stored.values.requestedAt)
    else { return nil }
    return status.length
  }

  /// Gives the root.
  private func place(_ bytes: [UInt8], as identity: PageIdentity, at now: Date) throws -> OpenFolder {
    let root = try OpenFolder.making(path: root, syncs: config.syncsWrites)
    // At every write, since anyone may have deleted the folder and made it again.
    try excludeFromBackup(root)
    if let excess = try excess(ofLength: bytes.count, in: root) {
      try existingScope(identity.scope)?.remove(identity.id)
      throw excess
    }
    let folder = try root.makeFolder(FileNames.folder(for: identity.scope))
    try folder.replace(FileNames.page(identity.id), with: bytes, protection: config.fileProtection) { file in
      try UsageLog.add(bytes.count, in: root)
      try file.setTime(now)
    }
    return root
  }

  /// Tries again if a folder vanishes on the way, as an empty one does when another process tidies.
  private func againIfVanished<Value>(_ body: () throws -> Value) throws -> Value {
    for _ in 1..<8 {
      if let value = try unless(ENOENT, body: body) { return value }
    }
    return try body()
  }
}
