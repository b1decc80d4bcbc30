import Foundation

/// Keeps a folder out of backups.
enum BackupExclusion {
  #if canImport(Darwin)
    static func apply(to folder: OpenFolder, at path: String) throws {
      // A new URL, since one that is kept would answer from its cache.
      var url = URL(fileURLWithPath: path, isDirectory: true)
      do {
        if try url.resourceValues(forKeys: [.isExcludedFromBackupKey]).isExcludedFromBackup == true { return }
        var values = URLResourceValues()
        values.isExcludedFromBackup = true
        try url.setResourceValues(values)
      } catch {
        throw FileStoreError("could not exclude \(path) from backups: \(error.localizedDescription)")
      }
    }
  #else
    /// Writes the tag that `tar --exclude-caches` and other backup programs look for.
    static func apply(to folder: OpenFolder, at path: String) throws {
      guard try folder.status(of: FileNames.backupTag)?.length ?? 0 == 0 else { return }
      try folder.file(FileNames.backupTag, flags: O_WRONLY | O_CREAT)?.file.write(
        Array("Signature: 8a477f597d28d172789f06886806bc55\n".utf8))
    }
  #endif
}
