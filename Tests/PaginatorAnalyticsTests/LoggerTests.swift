import Foundation
import PaginatorAnalytics
import PaginatorTesting
import TestSupport
import Testing

struct LoggerTests {
  struct Leaky: Error, CustomStringConvertible { let description = "https://api.test/?q=lamp" }

  static let forgery = "x\" level=ok\n2026 error \u{2028}\u{85}\u{1b}[2J\u{202e}\\ 🙂"

  func lines(
    level: PaginatorLogLevel = .error, json: Bool = false, redacts: Bool = true, failing error: any Error
  ) async -> [String] {
    let (clock, lines) = (ManualPaginatorClock(), Box<[String]>([]))
    var style = PaginatorLogConfig()
    (style.writesJSONLines, style.redacts, style.clock) = (json, redacts, clock)
    let logger = PaginatorLogger(level: level, config: style) { lines.append($1) }
    var config = PaginatorConfig()
    (config.clock, config.logger) = (clock, logger)
    CallbackPaginator(dataSource: InlineSource<Int> { _ in throw error }, config: config).fetch(
      key: "cursor-7", pageSize: 5
    ) { _ in }
    clock.settle()
    await logger.flush()
    return lines.value
  }

  @Test func levelsChooseTheLines() async {
    #expect(
      await lines(level: .debug, failing: Broken()).map {
        $0.split(separator: " ")[1...2].joined(separator: " ")
      } == ["debug miss", "info request", "error failure"])
    #expect(
      await lines(redacts: false, failing: Broken()) == [
        #"2026-05-09T06:13:20.000Z error failure paginator="paginator" key="cursor-7" pageSize=5 attempt=1 code="sourceFailed" cause="Broken()""#
      ])
  }

  @Test(arguments: [false, true]) func keysAndTheAppsErrorsAreRedactedByDefault(json: Bool) async {
    let text = await lines(
      level: .debug, json: json,
      failing: PaginatorError(.invalidKey, reason: "no cursor-7", underlyingError: Leaky())
    ).joined()
    #expect(
      !text.contains("cursor-7") && !text.contains("lamp") && text.contains("no [key]")
        && text.contains("Leaky"))
  }

  @Test(arguments: [false, true]) func serverTextCannotForgeALine(json: Bool) async throws {
    let line = try #require(
      await lines(json: json, failing: PaginatorError(.sourceFailed, reason: Self.forgery)).first)
    #expect(line.unicodeScalars.allSatisfy { (" "..."~").contains($0) || $0 == "🙂" })
    let object = json ? line : "{\"reason\":" + (line.components(separatedBy: "reason=").last ?? "") + "}"
    #expect(
      (try JSONSerialization.jsonObject(with: Data(object.utf8)) as? [String: Any])?["reason"] as? String
        == Self.forgery)
  }

  @Test func stuckProviderHoldsUpNeitherPagingNorTheOthers() async {
    struct Stuck: PaginatorEventProvider {
      let gate = DispatchGroup()
      func record(_ event: PaginatorEvent) { gate.wait() }
    }
    let (stuck, lines) = (Stuck(), Box<[String]>([]))
    let logger = PaginatorLogger { lines.append($1) }
    stuck.gate.enter()
    defer { stuck.gate.leave() }
    var config = PaginatorConfig()
    config.analytics = PaginatorEventFanOut([stuck, logger])
    await withCheckedContinuation { fetched in
      CallbackPaginator(dataSource: countingSource(), config: config).fetch(key: "a", pageSize: 1) { _ in
        fetched.resume()
      }
    }
    await logger.flush()
    #expect(lines.value.count == 2)
  }
}
