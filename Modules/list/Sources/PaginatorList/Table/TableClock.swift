import Foundation
import PaginatorAsync
@_spi(Siblings) import PaginatorCore

/// Dates a table's edits and values. It is the wall clock, except that it never goes back.
///
/// When the wall clock is set back an hour, `lead` grows by an hour, and later requests are dated that much ahead:
///
///     wall    10:00 request   10:05 | 9:05   9:10 edit    9:15 request
///     table   10:00           10:05 | 10:05  10:10        10:15
///
/// A cached page from 9:15 may be from before or after that. It counts as the earlier, so it overrules no edit wrongly.
struct TableClock {
  /// When a fetch was sent.
  struct Moment {
    let wall: Date
    let lead: TimeInterval
  }

  /// Clocks that differ by no more than this have only been nudged.
  private static var tolerance: TimeInterval { 1 }

  let source: any PaginatorClock
  private(set) var now = Date.distantPast
  private(set) var lead: TimeInterval = 0
  private var wall = Date.distantPast
  private var uptime: Duration
  /// Up to this time, the wall clock may have shown each moment twice.
  private var repeatsUntil = Date.distantPast
  private var wasSetBack = false
  /// Up to this time, this table or an earlier launch's has been ahead of the wall clock.
  private(set) var aheadUntil = Date.distantPast

  init(_ source: any PaginatorClock) {
    self.source = source
    uptime = source.uptime
    tick()
  }

  var moment: Moment { Moment(wall: wall, lead: lead) }

  /// Gives a time later than any before.
  @discardableResult
  mutating func tick() -> Date {
    let elapsed = source.uptime - uptime
    let expected = wall + elapsed / .seconds(1)
    uptime += elapsed
    wall = source.timestamp()
    if expected > wall + Self.tolerance {
      lead += expected.timeIntervalSince(wall).rounded(.up) + Self.tolerance
      repeatsUntil = max(repeatsUntil, expected + Self.tolerance)
      wasSetBack = true
    }
    now = max(wall + lead, Date(timeIntervalSinceReferenceDate: now.timeIntervalSinceReferenceDate.nextUp))
    if lead > 0 { aheadUntil = now }
    return now
  }

  /// Whether the wall clock has been set back since this was last called.
  mutating func takeSetBack() -> Bool {
    defer { wasSetBack = false }
    return wasSetBack
  }

  /// Takes note of a date that was stored. If it lies ahead, the clock was set back before this table was made.
  mutating func pass(_ date: Date) {
    if date > now + Self.tolerance { overtake(date) }
  }

  /// An earlier table that was ahead may be so by only a moment now. Replies in that moment must still count as later.
  mutating func note(aheadUntil date: Date) {
    aheadUntil = max(aheadUntil, date)
    if date > now { overtake(date) }
  }

  private mutating func overtake(_ date: Date) {
    lead += date.timeIntervalSince(now).rounded(.up) + Self.tolerance
    repeatsUntil = max(repeatsUntil, date)
    tick()
  }

  /// The table's date for a request. `sent` is given if it was made for a fetch, or joined by one.
  func date(ofRequestAt date: Date, sent: Moment? = nil) -> Date {
    // It is from before the clock was set back, at a time that nobody knows.
    guard date <= max(wall + Self.tolerance, repeatsUntil) else { return .distantPast }
    if let sent, date >= sent.wall { return date + sent.lead }
    return date > repeatsUntil ? date + lead : date
  }
}

extension PaginatorPage {
  /// When its items were requested, by its table's clock.
  var valueDate: Date { date(named: "paginator.valueDate") ?? itemsRequestedAt }

  /// The latest that its items may have been requested, if the clock was set back and that is not known.
  var latestValueDate: Date? { date(named: "paginator.latestValueDate") }

  /// Reads a date from the metadata, where it stands as seconds since 2001.
  func date(named name: String) -> Date? {
    metadata[name].flatMap(Double.init).map(Date.init(timeIntervalSinceReferenceDate:))
  }

  func with(_ date: Date, named name: String) -> PaginatorPage {
    with { $0.metadata[name] = "\(date.timeIntervalSinceReferenceDate)" }
  }
}
