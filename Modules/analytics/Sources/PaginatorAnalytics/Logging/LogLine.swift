import Foundation
import PaginatorCore

/// One event as one line. Every value is written as JSON in both formats, so no text can break out of its field.
struct LogLine {
  private let config: PaginatorLogConfig
  private let key: String?
  private var head: [(name: String, text: String)]
  private var fields: [(name: String, json: String)] = []

  init(_ event: PaginatorEvent, config: PaginatorLogConfig) {
    self.config = config
    key = event.page?.key ?? event.error?.key
    let time = (event.date ?? config.clock.now).formatted(
      Date.ISO8601FormatStyle(includingFractionalSeconds: true))
    head = [("time", time), ("level", "\(PaginatorLogLevel(of: event))"), ("event", event.kind.description)]
    add("paginator", event.paginatorName)
    // The hash has a random seed in each process, so lines can be matched up but keys cannot be guessed.
    add(
      "key",
      key.map { config.redacts ? "#" + String(UInt32(truncatingIfNeeded: $0.hashValue), radix: 16) : $0 })
    add("pageSize", literal: event.page?.pageSize)
    add("tier", event.tier?.description)
    add("prefetch", literal: event.isPrefetch ? true : nil)
    add("attempt", literal: event.attempt)
    add("seconds", literal: event.duration.map { ($0 / .microseconds(1)).rounded() / 1e6 })
    add("evicted", event.evictionReason?.description)
    add("code", event.error?.code.rawValue)
    add("reason", event.error?.reason.map(redacting))
    // An app's error can describe itself with a whole URL.
    add("cause", event.error?.underlyingError.map { config.redacts ? "\(type(of: $0))" : "\($0)" })
    add("message", event.message.map(redacting))
  }

  var text: String {
    guard config.writesJSONLines else {
      return (head.map(\.text) + fields.map { "\($0)=\($1)" }).joined(separator: " ")
    }
    return "{"
      + (head.map { "\"\($0)\":\"\($1)\"" } + fields.map { "\"\($0)\":\($1)" }).joined(separator: ",") + "}"
  }

  /// A shorter key is an offset or a page number, and hiding it would garble the text.
  private func redacting(_ text: String) -> String {
    guard config.redacts, let key, key.utf8.count > 3 else { return text }
    return text.replacingOccurrences(of: key, with: "[key]")
  }

  private mutating func add(_ name: String, _ text: String?) {
    if let text { fields.append((name, "\"\(escapingControls(in: text))\"")) }
  }

  private mutating func add(_ name: String, literal value: (some LosslessStringConvertible)?) {
    if let value { fields.append((name, value.description)) }
  }
}
