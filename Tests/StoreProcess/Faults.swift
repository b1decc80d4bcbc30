import Foundation

/// A write past the limit fails part-way, as on a full disk.
func limitFileSize(to bytes: rlim_t?) {
  #if canImport(Darwin)
    let resource = RLIMIT_FSIZE
  #else
    let resource = __rlimit_resource_t(RLIMIT_FSIZE.rawValue)
  #endif
  signal(SIGXFSZ, SIG_IGN)
  var limit = rlimit()
  getrlimit(resource, &limit)
  limit.rlim_cur = bytes ?? limit.rlim_max
  setrlimit(resource, &limit)
}

/// Permissions mean nothing to root.
func giveUpRoot(keeping folder: URL) {
  guard getuid() == 0 else { return }
  let nobody: uid_t = 65534
  guard chown(folder.path, nobody, gid_t(nobody)) == 0, setuid(nobody) == 0 else { exit(1) }
}
