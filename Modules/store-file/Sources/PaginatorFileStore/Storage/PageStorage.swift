import Foundation
@_spi(Siblings) import PaginatorCore

/// The untyped work of a directory. It holds no descriptor between calls, so it recovers by itself when the
/// folder is deleted or replaced. `Sendable` is guarded by `changeLock`.
final class PageStorage: @unchecked Sendable {
  let root: String
  let opening: Opening
  private let limit: Int64
  private let config: PageDirectoryConfig
  /// Names this opening's eraser in a group, since several openings may share a path.
  private let name = UUID().uuidString

  /// Held while files are added or tidied, so that a purge comes wholly before or after. Reads never take it.
  private let changeLock = NSLock()
  private var hasTidied = false
  private var unreportedEvictions = 0

  init(root: String, maxBytes: Int, owner: PaginatorGroup?, config: PageDirectoryConfig) throws {
    self.root = root
    self.config = config
    limit = Int64(maxBytes)
    do {
      // A disk that is full now may have room later, and must not keep the app from starting.
      let folder = try unless(ENOSPC, EDQUOT) { try OpenFolder.making(path: root, syncs: config.syncsWrites) }
      opening = Opening(of: folder, at: root, owner: owner)
    } catch {
      throw PaginatorError(.storeFailed, underlyingError: error)
    }
    // A launch that only reads must still come within a lowered limit, but not while the first page loads.
    _ = config.clock.schedule(after: .seconds(2)) { [weak self] in
      self?.inBackground { [weak self] in self?.tidyOnce() }
    }
  }

  /// Has each purge of `group` reach the folder. Returns false if the group is already purged.
  @discardableResult
  func erase(with group: PaginatorGroup) -> Bool {
    group.eraseOnPurge(name) { [weak group] completion in
      guard let group else { return completion(.success(())) }
      self.inBackground { completion(Result { try self.purge(for: group) }) }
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
    guard let scope = try existingScope(identity.scope), try !opening.isClosed(in: scope.root),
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
      try checkIsOpen(scope.root)
      if let length = lengthOfLaterPage(than: header, in: scope) {
        return PageWriteReceipt(byteCount: length)
      }
      header.staleMark = try scope.staleMark()
    }
    let bytes = try PageFile.bytes(header: header, body: body, level: config.compressionLevel)
    let now = config.clock.timestamp()
    return try changeLock.withLock {
      try checkIsOpen()
      try keepInLimit(againIfVanished { try place(bytes, as: header.identity, at: now) }, now: now)
      var receipt = PageWriteReceipt(byteCount: bytes.count)
      swap(&receipt.evictedCount, &unreportedEvictions)
      return receipt
    }
  }

  func markAllStale(in scope: [String]) throws {
    let now = config.clock.now
    try changeLock.withLock {
      try againIfVanished {
        guard let scope = try existingScope(scope), try !opening.isClosed(in: scope.root) else { return }
        let isFirst = try scope.folder.status(of: FileNames.staleMark) == nil
        try scope.changeStaleMark()
        // A first mark takes a block. The invalidation holds whatever becomes of the books.
        guard isFirst else { return }
        try? UsageLog.add(scope.root.status().blockSize, in: scope.root)
        try? keepInLimit(scope.root, now: now)
      }
    }
  }

  func tidy() throws -> PageDirectoryUsage {
    let now = config.clock.now
    return try changeLock.withLock {
      guard let root = try existingRoot(), try !opening.isClosed(in: root) else {
        return PageDirectoryUsage()
      }
      let tidying = tidy(root, now: now)
      if let error = tidying.error { throw error }
      return tidying.usage
    }
  }

  func removeScopes(startingWith prefix: [String]) throws {
    try changeLock.withLock {
      guard let root = try existingRoot() else { return }
      try removeScopes(in: root) { folder in
        // A folder whose scope no page tells may be one of them, and has nothing that this release can read.
        try prefix.isEmpty || folder.name == FileNames.folder(for: prefix)
          || folder.scope()?.starts(with: prefix) ?? true
      }
    }
  }

  func scopes() throws -> [[String]] {
    guard let root = try existingRoot() else { return [] }
    var scopes: [[String]] = []
    try ScopeFolder.forEach(in: root) { if let scope = try $0.scope() { scopes.append(scope) } }
    return scopes
  }

  /// It always syncs, so that a power cut cannot undo a logout.
  func purge(for group: PaginatorGroup) throws {
    let isPurged = opening.scopesPurged(by: group)
    try changeLock.withLock {
      // Even a folder that has been deleted needs the mark, or a widget could make it again with old pages.
      let root = try OpenFolder.making(path: root, syncs: true)
      let remove = { try self.removeScopes(in: root) { isPurged($0.name) } }
      do {
        try opening.closeOthers(in: root, for: group)
      } catch {
        // A disk may be too full even for an empty file, until the pages are gone.
        try remove()
        try opening.closeOthers(in: root, for: group)
      }
      try remove()
    }
  }

  private func removeScopes(in root: OpenFolder, where matches: (ScopeFolder) throws -> Bool) throws {
    try attempt {
      try ScopeFolder.forEach(in: root) { if try matches($0) { try $0.removeAll() } }
      try UsageLog.reset(in: root)
    } andThen: {
      try root.sync()
    }
  }

  func checkIsOpen() throws { try checkIsOpen(existingRoot()) }

  private func existingRoot() throws -> OpenFolder? { try OpenFolder(path: root, syncs: config.syncsWrites) }

  private func checkIsOpen(_ root: OpenFolder?) throws {
    guard try opening.isClosed(in: root) else { return }
    throw PaginatorError(.purged, reason: "a logout has emptied the folder since this PageDirectory was made")
  }

  /// Why a page of this length could not stay even if it were the only one.
  private func excess(ofLength length: Int, in root: OpenFolder) throws -> FileStoreError? {
    let status = try root.status()
    // The scope's folder, its mark, its backup tag and the log may take a block each.
    let disk = status.blocks(for: length) &+ status.disk &+ 4 * status.blockSize
    guard disk > limit else { return nil }
    return FileStoreError("a page and its folders take \(disk) bytes of disk, and maxBytes is \(limit)")
  }

  private func keepInLimit(_ root: OpenFolder, now: Date) throws {
    if hasTidied, let bound = UsageLog.bound(in: root), bound <= limit { return }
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
    // A list's saved rows are dated by the oldest of them, which says nothing of when they were saved.
    guard header.identity.id != .savedList,
      let (stored, status) = try? scope.header(of: FileNames.page(header.identity.id)),
      stored.identity == header.identity,
      stored.values.requestedAt > header.values.requestedAt,
      !config.clock.isInFuture(stored.values.requestedAt)
    else { return nil }
    return status.length
  }

  /// Gives the root.
  private func place(_ bytes: [UInt8], as identity: PageIdentity, at now: Date) throws -> OpenFolder {
    let root = try OpenFolder.making(path: root, syncs: config.syncsWrites)
    if let excess = try excess(ofLength: bytes.count, in: root) {
      try existingScope(identity.scope)?.remove(identity.id)
      throw excess
    }
    let name = FileNames.folder(for: identity.scope)
    let overhead = try ScopeFolder.overhead(of: name, in: root)
    let scope = try ScopeFolder.making(named: name, in: root)
    try scope.excludeFromBackups()
    try scope.folder.replace(FileNames.page(identity.id), with: bytes, protection: config.fileProtection) {
      file in
      // A purge in another process has either changed its mark by now, or will find this file.
      try checkIsOpen(root)
      try UsageLog.add(file.status().blocks(for: bytes.count), in: root)
      try file.setTime(now)
    }
    let growth = try ScopeFolder.overhead(of: name, in: root) - overhead
    if growth > 0 { try UsageLog.add(growth, in: root) }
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
