import Foundation

/// One thread's stay in the lists' code, from the app's call until it returns.
///
/// The app's closures run under locks, and during a row's turn, and may call back in. So a thread notes whose locks it
/// holds, and whatever would need one again, or would call an observer, waits until the visit is over.
final class Visit {
  private static let key = {
    var key = pthread_key_t()
    pthread_key_create(&key, nil)
    return key
  }()

  private static var current: Visit? {
    pthread_getspecific(key).map { Unmanaged<Visit>.fromOpaque($0).takeUnretainedValue() }
  }

  private var owners: [ObjectIdentifier] = []
  private var jobs: [() -> Void] = []

  static func isInside(_ owner: AnyObject) -> Bool {
    current?.owners.contains(ObjectIdentifier(owner)) ?? false
  }

  /// Runs `body` as part of this thread's visit, or as the whole of a new one.
  static func run<Output>(_ body: () throws -> Output) rethrows -> Output {
    guard current == nil else { return try body() }
    let visit = Visit()
    pthread_setspecific(key, Unmanaged.passUnretained(visit).toOpaque())
    defer {
      pthread_setspecific(key, nil)
      for job in visit.jobs { job() }
    }
    return try body()
  }

  /// Runs `body` under `lock`, which counts as being inside `owner`.
  static func run<Output>(inside owner: AnyObject, holding lock: NSLock?, _ body: () -> Output) -> Output {
    run {
      let visit = current
      visit?.owners.append(ObjectIdentifier(owner))
      lock?.lock()
      defer {
        lock?.unlock()
        visit?.owners.removeLast()
      }
      return body()
    }
  }

  /// Runs `body` now, or from inside `owner` after the visit, and then gives nil.
  @discardableResult
  static func run<Output>(outside owner: AnyObject, _ body: @escaping () -> Output) -> Output? {
    guard isInside(owner) else { return run(body) }
    afterwards { _ = run(body) }
    return nil
  }

  static func afterwards(_ job: @escaping () -> Void) {
    if let current { current.jobs.append(job) } else { job() }
  }
}
