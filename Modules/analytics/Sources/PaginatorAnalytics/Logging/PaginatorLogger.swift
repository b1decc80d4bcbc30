import Foundation
@_spi(Siblings) import PaginatorCore

/// Writes events as lines, to any sink. Use it as the `logger` of any number of paginators.
///
/// Values are escaped, so a server's text cannot forge a line. By default, a key shows as a hash that differs
/// in each process, and the app's own errors only as their type.
public struct PaginatorLogger: PaginatorEventProvider {
  /// Receives one line, without a line break. It is called in order on a background queue, and may be slow.
  public typealias Sink = @Sendable (PaginatorLogLevel, String) -> Void

  private struct Writer: PaginatorEventProvider {
    let config: PaginatorLogConfig
    let sink: Sink

    func record(_ event: PaginatorEvent) {
      sink(PaginatorLogLevel(of: event), LogLine(event, config: config).text)
    }
  }

  private let level: PaginatorLogLevel
  private let buffer: PaginatorEventBuffer

  /// Creates a logger for the events of `level` and above. The default sink is standard error.
  public init(
    level: PaginatorLogLevel = .info, config: PaginatorLogConfig = PaginatorLogConfig(), sink: Sink? = nil
  ) {
    self.level = level
    // A log that cannot be written has nowhere to say so.
    let sink =
      sink ?? { _, line in try? FileHandle.standardError.write(contentsOf: Data((line + "\n").utf8)) }
    buffer = PaginatorEventBuffer(Writer(config: config, sink: sink), clock: config.clock)
  }

  /// True: it only checks the level, and leaves the rest to its own buffer.
  public var recordsInline: Bool { true }

  /// Queues the event if its level is high enough.
  public func record(_ event: PaginatorEvent) {
    if PaginatorLogLevel(of: event) >= level { buffer.record(event) }
  }

  /// Returns once the sink has had every event so far.
  public func flush() async {
    await withCheckedContinuation { continuation in buffer.flush { continuation.resume() } }
  }
}

/// How a logger writes its lines.
public struct PaginatorLogConfig: Sendable {
  /// Whether each line is a JSON object, instead of text.
  public var writesJSONLines = false
  /// Whether keys, and the text of the app's own errors, are left out. Keys hold cursors, URLs and search text.
  public var redacts = true
  /// The clock that dates the lines.
  public var clock: any PaginatorClock = .system

  /// Creates the default: redacted text.
  public init() {}
}
