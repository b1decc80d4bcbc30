import Foundation
@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorFileStore

/// An account's actions, and its two page directories. Each scope begins with the account's ID, which every read checks. So even two
/// IDs with one hash could not read each other's pages.
struct DiskStorage: AccountStorage {
  /// Room for about 2,000 places. Those that were used longest ago go first.
  private static var placesBytes: Int { 8_000_000 }

  let location: String
  let actions: any ActionShelf
  private let hasMarkedLogOut = Locked(false)
  private let id: String
  private let name: String
  private let folders: AccountFolders
  private let schemaVersion: Int
  private let pagesDirectory: PageDirectory
  private let placesDirectory: PageDirectory

  init(of id: String, in folders: AccountFolders, group: PaginatorGroup, config: PagedAccountConfig) throws {
    self.id = id
    self.folders = folders
    name = AccountFolders.name(of: id)
    schemaVersion = config.schemaVersion
    if let failure = try folders.finishLogOuts()[name] { throw failure }
    pagesDirectory = try PageDirectory(
      at: folders.pages(of: name), maxBytes: config.maxBytes, group: group, config: config.directory)
    placesDirectory = try PageDirectory(
      at: folders.places(of: name), maxBytes: Self.placesBytes, group: group, config: config.directory)
    location = folders.pages(of: name).resolvingSymlinksInPath().path
    actions = DiskActionShelf(
      folder: DurableFolder(at: folders.actions(of: name), protection: config.directory.fileProtection),
      places: placesDirectory
    ) { [hasMarkedLogOut, mark = folders.logOutMark(of: name)] in
      hasMarkedLogOut.withLock { $0 } && !FileManager.default.fileExists(atPath: mark.path)
    }
  }

  func pages<Item: Codable>(of scope: Scope) -> AccountStore<Item> {
    AccountStore(base: pagesDirectory.unheldStore(scope: [id] + scope.path, schemaVersion: schemaVersion))
  }

  func places<Item: Codable>() -> AccountStore<Item> {
    AccountStore(base: placesDirectory.unheldStore(scope: [id], schemaVersion: schemaVersion))
  }

  func storedLists() throws -> [Scope] {
    try pagesDirectory.scopes().compactMap { Scope(listAt: Array($0.dropFirst())) }
  }

  /// A disk that is too full even for this must not stop the logout itself, which reports its own failures.
  func noteLogOut() {
    let isMarked = (try? Data().write(to: folders.logOutMark(of: name))) != nil
    hasMarkedLogOut.withLock { $0 = isMarked }
  }

  /// A mark that stays costs the next launch a second, needless erasing.
  func forgetLogOut() { try? folders.removeLogOutMark(of: name) }
}
