import Foundation

extension PaginatorMetricsReport: CustomStringConvertible {
  /// A table with a row for each figure that is not zero, and a column for each paginator if there are several.
  public var description: String {
    let named = paginators.count > 1 ? paginators.sorted { $0.key < $1.key } : []
    let columns = [self] + named.map(\.value)
    func row(_ name: String, _ cell: (Self) -> String) -> [String] { [name] + columns.map(cell) }

    var rows = [[""] + ["total"] + named.map { escapingControls(in: $0.key) }]
    rows.append(row("hit rate") { String(format: "%.0f%%", $0.hitRate * 100) })
    for (name, path) in Self.counts where self[keyPath: path] > 0 {
      rows.append(row(name) { "\($0[keyPath: path])" })
    }
    for (name, path) in [("failures", \Self.failures), ("evictions", \.evictions)] {
      for key in self[keyPath: path].keys.sorted() {
        rows.append(row("\(name): \(escapingControls(in: key))") { "\($0[keyPath: path][key] ?? 0)" })
      }
    }
    for (name, path) in [("p50", \Latency.p50), ("p90", \.p90), ("p99", \.p99), ("max", \.max)]
    where latency != nil {
      rows.append(
        row("latency \(name)") {
          $0.latency.map { String(format: "%.1f ms", $0[keyPath: path] * 1000) } ?? "-"
        })
    }

    let widths = rows[0].indices.map { column in rows.map { $0[column].count }.max() ?? 0 }
    return rows.map { cells in
      zip(cells, widths).enumerated().map { column, cell in
        let padding = String(repeating: " ", count: cell.1 - cell.0.count)
        return column == 0 ? cell.0 + padding : padding + cell.0
      }.joined(separator: "  ")
    }.joined(separator: "\n")
  }
}
