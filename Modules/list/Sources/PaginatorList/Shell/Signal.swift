import Foundation

/// Resumes one task once it has fired, whichever comes first. `Sendable` is guarded by `lock`.
final class Signal: @unchecked Sendable {
  private let lock = NSLock()
  private var hasFired = false
  private var waiting: CheckedContinuation<Void, Never>?

  @Sendable func fire() {
    lock.withLock {
      hasFired = true
      return waiting.take()
    }?.resume()
  }

  func resume(_ continuation: CheckedContinuation<Void, Never>) {
    let isDue = lock.withLock {
      if !hasFired { waiting = continuation }
      return hasFired
    }
    if isDue { continuation.resume() }
  }
}
