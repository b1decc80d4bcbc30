import Foundation
import PaginatorCore

/// The folder of one scope: its pages, and the mark that makes them stale.
struct ScopeFolder {
  let root: OpenFolder
  let name: String
  let folder: OpenFolder

  /// Every scope's folder, opened one at a time. Links and files with such names are passed over.
  static func forEach(in root: OpenFolder, _ body: (ScopeFolder) throws -> Void) throws {
    try attemptAll(root.names().filter(FileNames.isFolder)) { name in
      guard try root.status(of: name)?.isFolder == true, let folder = try root.folder(name) else { return }
      try body(ScopeFolder(root: root, name: name, folder: folder))
    }
  }

  /// Zero until the scope is first invalidated.
  func staleMark() throws -> UInt64 {
    guard let (file, _) = try folder.file(FileNames.staleMark) else { return 0 }
    var reader = ByteReader(rest: try file.read(at: 0, count: 8)[...])
    // A mark that a power cut left empty still differs from those before it.
    return (try? reader.integer(UInt64.self)) ?? .max
  }

  func changeStaleMark() throws {
    var writer = ByteWriter()
    writer.write(UInt64.random(in: 1 ..< .max))
    try folder.replace(FileNames.staleMark, with: writer.bytes)
  }

  /// The header of a page file, or nil if it cannot be read. Reading the page reports why.
  func header(of name: String) -> (header: PageHeader, status: FileStatus)? {
    guard let (file, status) = try? folder.file(name),
      let page = try? PageFile(length: status.length, reading: file.read)
    else { return nil }
    return (page.header, status)
  }

  func entries(in scope: [String]) throws -> [PageCacheEntry] {
    try folder.names().filter(FileNames.isPage).sorted().compactMap { name in
      guard let (header, status) = header(of: name), header.identity.scope == scope,
        FileNames.page(header.identity.id) == name
      else { return nil }
      var entry = PageCacheEntry(
        id: header.identity.id, byteCount: status.length, requestedAt: header.values.requestedAt)
      entry.lastUsedAt = status.modifiedAt
      return entry
    }
  }

  /// The scope that the folder belongs to, from the first page that bears its name out.
  func scope() throws -> [String]? {
    try folder.names().lazy.filter(FileNames.isPage).compactMap { header(of: $0)?.header.identity.scope }
      .first { FileNames.folder(for: $0) == name }
  }

  func remove(_ id: PageID) throws { try folder.removeFile(FileNames.page(id)) }

  func removeAll() throws {
    let ours = try folder.names().filter { FileNames.isPage($0) || FileNames.writer(ofTemporary: $0) != nil }
    try attemptAll(ours, folder.removeFile)
    try removeIfEmpty()
  }

  /// The mark goes last, and only with no page left that it makes stale.
  func removeIfEmpty() throws {
    guard try !folder.names().contains(where: FileNames.isPage) else { return }
    try folder.removeFile(FileNames.staleMark)
    try root.removeFolderIfEmpty(name)
  }
}

/// Runs `body` for every element whatever fails, so that one bad file shields no others, and then throws
/// the first failure.
func attemptAll<Element>(_ elements: [Element], _ body: (Element) throws -> Void) throws {
  var firstError: (any Error)?
  for element in elements {
    do { try body(element) } catch { firstError = firstError ?? error }
  }
  if let firstError { throw firstError }
}
