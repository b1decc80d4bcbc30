/// Lays rows out in columns for a terminal.
enum TextTable {
  private static let maxCellWidth = 48

  static func text(of rows: [some DemoRow]) -> String {
    guard !rows.isEmpty else { return "  (no rows)" }
    // The items of an API need not all have the same fields.
    var seen: Set<String> = []
    let columns = rows.flatMap(\.columns).filter { seen.insert($0).inserted }
    let lines = [columns.map(cell)] + rows.map { row in columns.map { cell(row.text(in: $0)) } }
    let widths = lines.reduce(columns.map { _ in 0 }) { widths, line in
      zip(widths, line).map { max($0, $1.count) }
    }
    return lines.map { line in
      let padded = zip(line.dropLast(), widths).map { $0 + String(repeating: " ", count: $1 - $0.count) }
      return "  " + (padded + line.suffix(1)).joined(separator: "  ")
    }.joined(separator: "\n")
  }

  /// Shortens the text, and escapes control characters, which a terminal would obey.
  private static func cell(_ text: String) -> String {
    let visible = text.prefix(maxCellWidth + 1).unicodeScalars
      .map { $0.properties.generalCategory == .control ? $0.escaped(asASCII: true) : String($0) }.joined()
    return visible.count > maxCellWidth ? visible.prefix(maxCellWidth - 1) + "…" : visible
  }
}
