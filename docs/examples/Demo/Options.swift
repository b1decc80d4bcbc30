/// The command line.
struct Options {
  struct Invalid: Error {
    let message: String
  }

  static let help = """
    Usage: scripts/demo [--sqlite FILE --table NAME] [options]

    Scrolls through an SQLite table by keyset, and shows where each page came from and how
    long the reader waited. Without --sqlite, it uses a table of the named Unicode characters.

      --sqlite FILE      A database of your own. It is opened read-only.
      --table NAME       The table to page.
      --order-by COLUMN  Sort on this column, NULLs first. Default: the table's key.
      --page-size N      Rows in a page, 1 to 10000. Default: 5, or 1000 with --json.
      --pages N          Stop after N pages. Default: 3, or all with --json.
      --latency MS       Delay each source call by 0 to 60000 milliseconds, to show
                         reading ahead. The reader then spends 300 ms on each page.
      --fail-rate P      Fail this share of source calls, 0 to 1, to show retries.
      --cache DIR        Keep pages in DIR, compressed, up to 50 MB. They are valid for
                         five minutes, and are served after that if the source fails.
      --offline          Never call the source: show what --cache holds.
      --changing         Page a scratch copy of the first 1000 rows by offset, insert and
                         delete rows above the reader, and count those lost or repeated.
      --json             Print the rows as JSON Lines, and nothing else. Blobs become
                         base64, infinities "Infinity" or "-Infinity", bad UTF-8 U+FFFD.
      -h, --help         Show this text.

    Try: scripts/demo --latency 250 --fail-rate 0.3 --order-by name
    """

  var path: String?
  var table: String?
  var orderBy: String?
  var pageSize: Int?
  var pages: Int?
  var latency = Duration.zero
  var failRate = 0.0
  var cachePath: String?
  var isOffline = false
  var isChanging = false
  var wantsJSON = false
  var wantsHelp = false

  init(_ arguments: ArraySlice<String>) throws {
    var rest = arguments
    while let flag = rest.popFirst() {
      func text() throws -> String {
        guard let value = rest.popFirst() else { throw Invalid(message: "\(flag) needs a value") }
        return value
      }
      func number<Number: LosslessStringConvertible>(in range: some RangeExpression<Number>, _ kind: String)
        throws -> Number
      {
        let value = try text()
        if let number = Number(value), range.contains(number) { return number }
        throw Invalid(message: "\(flag) needs \(kind), not '\(value)'")
      }
      switch flag {
      case "--sqlite": path = try text()
      case "--table": table = try text()
      case "--order-by": orderBy = try text()
      case "--page-size": pageSize = try number(in: 1...10_000, "a whole number from 1 to 10000")
      case "--pages": pages = try number(in: 1..., "a whole number from 1 up")
      case "--latency":
        latency = .milliseconds(try number(in: 0...60_000, "whole milliseconds from 0 to 60000"))
      case "--fail-rate": failRate = try number(in: 0.0...1.0, "a number from 0 to 1")
      case "--cache": cachePath = try text()
      case "--offline": isOffline = true
      case "--changing": isChanging = true
      case "--json": wantsJSON = true
      case "--help", "-h": wantsHelp = true
      default: throw Invalid(message: "unknown option '\(flag)'")
      }
    }
    if !wantsHelp, isChanging, wantsJSON || isOffline || cachePath != nil {
      throw Invalid(message: "--changing does not go with --json, --cache or --offline")
    }
    if !wantsHelp, isOffline, cachePath == nil { throw Invalid(message: "--offline needs --cache DIR") }
    if !wantsHelp, (path == nil) != (table == nil) {
      throw Invalid(message: "--sqlite FILE and --table NAME go together")
    }
  }
}
