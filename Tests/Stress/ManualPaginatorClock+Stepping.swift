import PaginatorTesting

extension ManualPaginatorClock {
  /// Moves time on, and lets a model's screens draw whenever a timer has fired.
  func advance(by duration: Duration, afterEachTimer draw: () throws -> Void) rethrows {
    var left = duration
    while let next = timeUntilNextTimer, next <= left {
      advance(by: next)
      left -= next
      try draw()
    }
    advance(by: left)
  }
}
