// Swift cannot call open_dprotected_np, which is variadic.

#ifdef __APPLE__
#include <TargetConditionals.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

/// Like openat, and on a device gives a new file its protection class as it is made. Setting the class afterwards
/// would not do: a locked device may refuse to make a file of the app's default class.
static inline int paginator_openat_protected(int folder, const char *name, int flags, int mode, int protection) {
#if TARGET_OS_IPHONE && !TARGET_OS_SIMULATOR && !TARGET_OS_MACCATALYST
  char parent[PATH_MAX], path[PATH_MAX + NAME_MAX + 1];
  if (fcntl(folder, F_GETPATH, parent) == -1) return -1;
  snprintf(path, sizeof path, "%s/%s", parent, name);
  return open_dprotected_np(path, flags, protection, 0, mode);
#else
  return openat(folder, name, flags, mode);
#endif
}
#endif
