import Foundation
import PaginatorCore

/// The untyped work of a directory. It holds no descriptor between calls, so it recovers by itself when the
/// folder is deleted or replaced. `Sendable` is guarded by `changeLock` and `purgeLock`.
final class PageStorage: @unchecked Sendable {
  let root: String
  private let maxBytes: Int
  private let config: PageDirectoryConfig

  /// Held while files are added or tidied, so that a purge comes wholly before or after. Reads never take it.
  private let changeLock = NSLock()
  private var hasTidied = false
  private var unreportedEvictions = 0
  private let purgeLock = NSLock()
  private var wasPurged = false

  init(root: String, maxBytes: Int, config: PageDirectoryConfig) {
    self.root = root
    self.maxBytes = maxBytes
    self.config = config
  }

  private var isPurged: Bool { purgeLock.withLock { wasPurged } }

  func open() throws {
    do {
      // A disk that is full now may have room later, and must not keep the app from starting.
      try unless(ENOSPC, EDQUOT) { try OpenFolder.making(path: root) }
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
    let name = FileNames.folder(for: scope)
    guard let root = try OpenFolder(path: root), let folder = try root.folder(name) else { return nil }
    return ScopeFolder(root: root, name: name, folder: folder)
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
      guard bytes.count < maxBytes else {
        try existingScope(header.identity.scope)?.remove(header.identity.id)
        throw FileStoreError("a page takes \(bytes.count) bytes, and the directory's limit is \(maxBytes)")
      }
      let root = try place(bytes, as: header.identity, at: now)
      if !hasTidied || UsageLog.bound(in: root) ?? .max > maxBytes - 16,
        let error = tidy(root, now: now).error
      {
        throw error
      }
      var receipt = PageWriteReceipt(byteCount: bytes.count)
      swap(&receipt.evictedCount, &unreportedEvictions)
      return receipt
    }
  }

  func markAllStale(in scope: [String]) throws {
    try changeLock.withLock {
      guard !isPurged else { return }
      try unless(ENOENT) { try existingScope(scope)?.changeStaleMark() }
    }
  }

  func tidy() throws -> PageDirectoryUsage {
    let now = config.clock.now
    return try changeLock.withLock {
      guard !isPurged, let root = try OpenFolder(path: root) else { return PageDirectoryUsage() }
      let tidying = tidy(root, now: now)
      if let error = tidying.error { throw error }
      return tidying.usage
    }
  }

  func removeScopes(startingWith prefix: [String]) throws {
    try changeLock.withLock {
      guard let root = try OpenFolder(path: root) else { return }
      try ScopeFolder.forEach(in: root) { folder in
        let isMatch =
          try prefix.isEmpty || folder.name == FileNames.folder(for: prefix)
          || folder.scope()?.starts(with: prefix) == true
        if isMatch { try folder.removeAll() }
      }
      try UsageLog.reset(in: root)
    }
  }

  func purge() throws {
    purgeLock.withLock { wasPurged = true }
    try removeScopes(startingWith: [])
  }

  /// A failure here comes up again, and is reported, at the first write.
  private func tidyOnce() {
    if !changeLock.withLock({ hasTidied }) { _ = try? tidy() }
  }

  private func tidy(_ root: OpenFolder, now: Date) -> Tidying {
    let tidying = Tidying(root, maxBytes: maxBytes, now: now)
    hasTidied = tidying.error == nil
    unreportedEvictions += tidying.evictedCount
    return tidying
  }

  /// Another instance or process may have stored a page that was requested later.
  private func lengthOfLaterPage(than header: PageHeader, in scope: ScopeFolder) -> Int? {
    guard let (stored, status) = scope.header(of: FileNames.page(header.identity.id)),
      stored.identity == header.identity,
      stored.values.requestedAt > header.values.requestedAt,
      !config.clock.isInFuture(stored.values.requestedAt)
    else { return nil }
    return status.length
  }

  /// Tries again if a folder vanishes on the way, as an empty one does when another process tidies.
  private func place(_ bytes: [UInt8], as identity: PageIdentity, at now: Date, attemptsLeft: Int = 8) throws
    -> OpenFolder
  {
    do {
      let root = try OpenFolder.making(path: root)
      let folder = try root.makeFolder(FileNames.folder(for: identity.scope))
      try folder.replace(FileNames.page(identity.id), with: bytes) { file in
        try UsageLog.add(bytes.count, in: root)
        try file.setTime(now)
        if config.syncsWrites { try file.sync() }
      }
      if config.syncsWrites { try folder.sync() }
      return root
    } catch let error as FileStoreError where error.code == ENOENT && attemptsLeft > 1 {
      return try place(bytes, as: identity, at: now, attemptsLeft: attemptsLeft - 1)
    }
  }
}
