import Foundation

extension String {
  /// Reads UTF-8, or UTF-16 with a byte order mark. The mark is dropped, and every line ends in "\n".
  init?(savedByAnEditor data: Data) {
    let isUTF16 = data.starts(with: [0xFF, 0xFE]) || data.starts(with: [0xFE, 0xFF])
    guard let text = String(data: data, encoding: isUTF16 ? .utf16 : .utf8) else { return nil }
    self = text.replacing(pattern: #"\A\uFEFF"#, with: "").replacing(pattern: #"\r\n?"#, with: "\n")
  }

  var trimmed: String { trimmingCharacters(in: .whitespacesAndNewlines) }

  var lines: [String] { split(whereSeparator: \.isNewline).map(String.init) }

  func matches(_ pattern: String) -> Bool { range(of: pattern, options: .regularExpression) != nil }

  func replacing(pattern: String, with template: String) -> String {
    replacingOccurrences(of: pattern, with: template, options: .regularExpression)
  }

  /// For each match, the whole of it and then its groups.
  func groups(of pattern: String) -> [[String]] {
    let text = NSString(string: self)
    let matches = (try? NSRegularExpression(pattern: pattern))?
      .matches(in: self, range: NSRange(location: 0, length: text.length))
    return (matches ?? []).map { match in
      (0..<match.numberOfRanges).map(match.range).map {
        $0.location == NSNotFound ? "" : text.substring(with: $0)
      }
    }
  }

  /// The text as a literal of Swift or JSON.
  var quoted: String { "\"\(replacing(pattern: #"["\\]"#, with: #"\\$0"#))\"" }
}

extension Sequence {
  /// The elements, with commas between them.
  var listed: String { map { "\($0)" }.joined(separator: ", ") }
}
