import SQLiteExample

/// Lays rows out in columns for a terminal.
enum TextTable {
  private static let maxCellWidth = 48

  static func text(of rows: [SQLiteRow]) -> String {
    guard let columns = rows.first?.columns else { return "  (no rows)" }
    let lines = [columns.map(cell)] + rows.map { $0.values.map { cell(text(of: $0)) } }
    let widths = lines.reduce(columns.map { _ in 0 }) { widths, line in
      zip(widths, line).map { max($0, $1.count) }
    }
    return lines.map { line in
      let padded = zip(line.dropLast(), widths).map { $0 + String(repeating: " ", count: $1 - $0.count) }
      return "  " + (padded + line.suffix(1)).joined(separator: "  ")
    }.joined(separator: "\n")
  }

  private static func text(of value: SQLiteValue) -> String {
    switch value {
    case .null: "NULL"
    case .integer(let number): "\(number)"
    case .real(let number): "\(number)"
    case .text(let bytes): String(decoding: bytes, as: UTF8.self)
    case .blob(let bytes): "<\(bytes.count)-byte blob>"
    }
  }

  /// Shortens the text, and escapes control characters, which a terminal would obey.
  private static func cell(_ text: String) -> String {
    let visible = text.prefix(maxCellWidth + 1).unicodeScalars
      .map { $0.properties.generalCategory == .control ? $0.escaped(asASCII: true) : String($0) }.joined()
    return visible.count > maxCellWidth ? visible.prefix(maxCellWidth - 1) + "…" : visible
  }
}
