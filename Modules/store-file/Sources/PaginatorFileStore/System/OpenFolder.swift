import Foundation

/// An open folder. Everything in it is reached by descriptor and name, and no link in it is followed.
struct OpenFolder {
  private let handle: OpenFile

  /// Opens the app's own path, which may well lead through links. Gives nil if nothing is there.
  init?(path: String) throws {
    let opened = try unless(ENOENT) {
      try check("open the folder \(path)") { open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) }
    }
    guard let opened else { return nil }
    handle = OpenFile(descriptor: opened)
  }

  private init(_ handle: OpenFile) { self.handle = handle }

  /// Opens the path, first making whatever is missing of it, private to the user.
  static func making(path: String) throws -> OpenFolder {
    if let folder = try OpenFolder(path: path) { return folder }
    var partial = ""
    for component in path.split(separator: "/") {
      partial += "/" + component
      if access(partial, F_OK) != 0 {
        try unless(EEXIST) { try check("make the folder \(partial)") { mkdir(partial, 0o700) } }
      }
    }
    guard let folder = try OpenFolder(path: path) else {
      throw FileStoreError(failedTo: "open the folder \(path)", code: ENOENT)
    }
    return folder
  }

  func folder(_ name: String) throws -> OpenFolder? {
    try unless(ENOENT) { OpenFolder(try openEntry(name, O_RDONLY | O_DIRECTORY)) }
  }

  func makeFolder(_ name: String) throws -> OpenFolder {
    try unless(EEXIST) { try check("make a folder") { mkdirat(handle.descriptor, name, 0o700) } }
    return OpenFolder(try openEntry(name, O_RDONLY | O_DIRECTORY))
  }

  /// Opens a regular file, or gives nil if nothing has that name.
  func file(_ name: String, flags: Int32 = O_RDONLY) throws -> (file: OpenFile, status: FileStatus)? {
    guard let file = try unless(ENOENT, body: { try openEntry(name, flags) }) else { return nil }
    let status = try file.status()
    guard status.isRegular else { throw FileStoreError("something that is no file has the name \(name)") }
    return (file, status)
  }

  /// Puts a whole new file under `name` in one step, so that no reader ever sees part of it.
  /// `beforeRenaming` may throw to call it off.
  func replace(_ name: String, with bytes: [UInt8], beforeRenaming: (OpenFile) throws -> Void = { _ in })
    throws
  {
    let temporary = FileNames.temporary()
    let file = try openEntry(temporary, O_WRONLY | O_CREAT | O_EXCL)
    do {
      try file.write(bytes)
      try beforeRenaming(file)
      try check("rename a file") { renameat(handle.descriptor, temporary, handle.descriptor, name) }
    } catch {
      // If this fails too, the next tidying removes it.
      unlinkat(handle.descriptor, temporary, 0)
      throw error
    }
  }

  func status(of name: String) throws -> FileStatus? {
    var status = stat()
    return try unless(ENOENT) {
      try check("inspect a file") { fstatat(handle.descriptor, name, &status, AT_SYMLINK_NOFOLLOW) }
      return FileStatus(status)
    }
  }

  /// Deletes a regular file. Anything else of that name is not ours.
  func removeFile(_ name: String) throws {
    guard try status(of: name)?.isRegular == true else { return }
    try unless(ENOENT) { try check("delete a file") { unlinkat(handle.descriptor, name, 0) } }
  }

  func removeFolderIfEmpty(_ name: String) throws {
    try unless(ENOENT, ENOTEMPTY, EEXIST) {
      try check("delete a folder") { unlinkat(handle.descriptor, name, AT_REMOVEDIR) }
    }
  }

  func sync() throws { try handle.sync() }

  func names() throws -> [String] {
    // A descriptor of its own, which the stream takes over, and whose position nobody shares.
    let opened = try unless(ENOENT) {
      try check("list a folder") { openat(handle.descriptor, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC) }
    }
    guard let opened else { return [] }
    guard let stream = fdopendir(opened) else {
      defer { close(opened) }
      throw FileStoreError(failedTo: "list a folder")
    }
    defer { closedir(stream) }
    var names: [String] = []
    let nameOffset = MemoryLayout<dirent>.offset(of: \.d_name) ?? 0
    while true {
      errno = 0
      guard let entry = readdir(stream) else { break }
      // An entry can be shorter than its declared type, so the name is read in place.
      names.append(
        String(cString: (UnsafeRawPointer(entry) + nameOffset).assumingMemoryBound(to: CChar.self)))
    }
    guard errno == 0 else { throw FileStoreError(failedTo: "list a folder") }
    return names
  }

  /// Without `O_NONBLOCK`, a named pipe in a page's place would block for ever.
  private func openEntry(_ name: String, _ flags: Int32) throws -> OpenFile {
    OpenFile(
      descriptor: try check("open \(name)") {
        openat(handle.descriptor, name, flags | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK, 0o600)
      })
  }
}
