/// Escapes, as JSON does, whatever could end a line or a quoted value, or steer a terminal.
func escapingControls(in text: String) -> String {
  text.unicodeScalars.map { scalar in
    switch scalar.properties.generalCategory {
    case _ where scalar == "\"" || scalar == "\\": "\\" + String(scalar)
    case .control, .format, .lineSeparator, .paragraphSeparator:
      scalar.utf16.map { "\\u" + String(Int($0) + 0x10000, radix: 16).dropFirst() }.joined()
    default: String(scalar)
    }
  }.joined()
}
