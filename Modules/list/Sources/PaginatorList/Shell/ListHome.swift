import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// A list's side of its ``PagedListHome``: when its place is next saved.
final class ListHome<ID: Hashable & Sendable> {
  enum Saving {
    case idle
    case scheduled
    /// This event is the scheduled save, which must not schedule another.
    case running
    /// The list has switched to another feed, whose places mean nothing under its name.
    case over
  }

  /// The most that an app loses of the place if it is killed.
  static var saveDelay: Duration { .seconds(2) }

  let keeper: any PagedListHome<ID>
  var saving = Saving.idle
  /// What the keeper was last given, if anything.
  var lastPlace: PagedListPosition<ID>??

  init(_ keeper: any PagedListHome<ID>) { self.keeper = keeper }
}

extension ListRuntime.State {
  /// The reader's position. The rows around it are queued for the caches once the lock is released, and so
  /// before any flush that follows the event.
  func takePosition() -> PagedListPosition<ID>? {
    guard let (position, rows) = content.savePosition() else { return nil }
    if let rows { Visit.afterwards { [caches = member.feed.caches] in caches.keepSavedList(rows) } }
    return position
  }

  func savePlace() {
    guard let home, home.saving != .over, let position = takePosition() else { return }
    // A list that nobody has read opens at its first page. A server's `no-store` covers its keys and IDs too.
    let hasReader = position.anchor != nil || content.list.slots.reader.hasAppeared
    let place = hasReader && member.feed.isCacheable ? position : nil
    guard home.lastPlace != .some(place) else { return }
    home.lastPlace = place
    Visit.afterwards { home.keeper.keep(place) }
  }

  /// Comes at the end of each event, any of which may have moved the reader.
  func scheduleSave(by runtime: ListRuntime) {
    if home?.saving == .running {
      home?.saving = .idle
    } else if home?.saving == .idle, content.hasLoaded {
      home?.saving = .scheduled
      jobs.append { [clock = member.paginator.clock] in
        _ = clock.schedule(after: ListHome<ID>.saveDelay) { [weak runtime] in
          runtime?.send { state in
            if state.home?.saving == .scheduled { state.home?.saving = .running }
            state.savePlace()
          }
        }
      }
    }
  }
}
