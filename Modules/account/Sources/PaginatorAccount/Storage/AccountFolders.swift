import Foundation
@_spi(Siblings) import PaginatorCore
@_spi(Siblings) import PaginatorFileStore

/// Where an app's accounts are on disk. Apps have this layout, so it stays as it is.
///
///     caches/NAME/pages     NAME is a hash of the account's ID
///     data/NAME/places
///     data/NAME/actions
///     data/NAME.logout      an empty file, while a logout is unfinished
struct AccountFolders: Sendable {
  private static var logOutSuffix: String { ".logout" }

  private let caches: URL
  private let data: URL

  /// With nil, they are where the platform keeps such things.
  init(in folder: URL?) throws {
    guard folder?.isFileURL != false else {
      throw PaginatorError(.invalidConfig, reason: "the folder of an account must be a file URL")
    }
    caches = try folder ?? Self.standardFolder(in: .cachesDirectory)
    #if os(tvOS)
      // An app can write nowhere else there.
      data = caches
    #else
      data = try folder ?? Self.standardFolder(in: .applicationSupportDirectory)
    #endif
  }

  /// Any ID gives a safe name of one length, which does not show who has used the device once they have logged out.
  static func name(of id: String) -> String {
    let digests = [id, "\(id.utf8.count):\(id):\(id)"].map(FeedIdentity.digest)
    return digests.map { String(format: "%016llx", $0) }.joined()
  }

  func pages(of name: String) -> URL { caches.appendingPathComponent(name + "/pages", isDirectory: true) }

  func places(of name: String) -> URL { data.appendingPathComponent(name + "/places", isDirectory: true) }

  func actions(of name: String) -> URL { data.appendingPathComponent(name + "/actions", isDirectory: true) }

  func logOutMark(of name: String) -> URL {
    data.appendingPathComponent(name + Self.logOutSuffix, isDirectory: false)
  }

  /// Gives the failures, by the accounts' names. One account's must not keep another from opening.
  func finishLogOuts() throws -> [String: PaginatorError] {
    guard FileManager.default.fileExists(atPath: data.path) else { return [:] }
    let files = try Result { try FileManager.default.contentsOfDirectory(atPath: data.path) }
      .mapError(PaginatorError.init(ofStore:)).get()
    var failures: [String: PaginatorError] = [:]
    for file in files where file.hasSuffix(Self.logOutSuffix) {
      let name = String(file.dropLast(Self.logOutSuffix.count))
      // The app may have files of its own there.
      guard name.count == 32, name.allSatisfy(\.isHexDigit) else { continue }
      failures[name] = Result { try finishLogOut(of: name) }.failure.map(PaginatorError.init(ofStore:))
    }
    return failures
  }

  /// Another process may have finished the same logout meanwhile.
  func removeLogOutMark(of name: String) throws {
    do { try FileManager.default.removeItem(at: logOutMark(of: name)) } catch CocoaError.fileNoSuchFile {}
  }

  private func finishLogOut(of name: String) throws {
    for folder in [pages(of: name), places(of: name)] {
      try PageDirectory(at: folder, maxBytes: .max).purgeAtOnce()
    }
    let actions = DurableFolder(at: actions(of: name))
    try actions.remove(actions.names())
    try removeLogOutMark(of: name)
  }

  /// Outside a sandbox, all apps share the platform's folders.
  private static func standardFolder(in directory: FileManager.SearchPathDirectory) throws -> URL {
    guard let base = FileManager.default.urls(for: directory, in: .userDomainMask).first else {
      throw PaginatorError(
        .storeFailed, reason: "this user has no home folder, so an account needs a folder named")
    }
    let app = Bundle.main.bundleIdentifier ?? ProcessInfo.processInfo.processName
    return base.appendingPathComponent(app + "/PagedAccounts", isDirectory: true)
  }
}
