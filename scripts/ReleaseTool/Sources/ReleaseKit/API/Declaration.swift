import Foundation

/// A declaration in a module's interface or source text. Only brackets and line breaks are parsed, not Swift.
struct Declaration {
  /// Everything before the braces, on one line.
  let header: String
  /// What is between the braces, if there are any.
  let body: String?
  /// For each `#if` that it stands in, the lines that lead to its branch, in square brackets.
  let conditions: [String]

  var members: [Declaration] { Self.split(body ?? "", under: conditions) }

  static func all(in text: String) -> [Declaration] { split(plain(text), under: []) }

  /// Removes comments, and escapes what could pass for syntax inside string literals.
  private static func plain(_ text: String) -> String {
    let literal = ##"(?s)//[^\n]*|/\*.*?\*/|((#+)".*?"\2|""".*?"""|"(?:\\.|[^"\\\n])*")|([^"/#]+|.)"##
    let kept = CharacterSet.alphanumerics.union(CharacterSet(charactersIn: "\"._-"))
    return text.groups(of: literal).map {
      ($0[1].addingPercentEncoding(withAllowedCharacters: kept) ?? "") + $0[3]
    }.joined()
  }

  private static func split(_ text: String, under outer: [String]) -> [Declaration] {
    var declarations: [Declaration] = []
    var (rest, conditions) = (text[...], outer)
    while let start = rest.firstIndex(where: { !$0.isWhitespace && $0 != ";" }) {
      rest = rest[start...]
      if rest.hasPrefix("#") {
        let line = String(rest.prefix { !$0.isNewline })
        if line.hasPrefix("#if") { conditions.append("[\(line.trimmed)]") }
        if line.hasPrefix("#else") {
          conditions.append("\(conditions.popLast()?.dropLast() ?? "[") \(line.trimmed)]")
        }
        if line.hasPrefix("#endif") { _ = conditions.popLast() }
        rest = rest.dropFirst(line.count)
        continue
      }
      let header = takeHeader(from: &rest).replacing(pattern: #"\s+"#, with: " ")
        .replacing(pattern: #"(?<=\w<|[(\[]) |,? (?=[)\]]|>(?! ?\())"#, with: "").trimmed
      declarations.append(
        Declaration(header: header, body: takeBody(from: &rest), conditions: conditions))
    }
    return declarations
  }

  private static func takeHeader(from rest: inout Substring) -> String {
    var (header, depth) = ("", 0)
    while let next = rest.first {
      if depth == 0, next == "{" || next == ";" || (next.isNewline && !continues(header, with: rest)) {
        break
      }
      depth += "([".contains(next) ? 1 : ")]".contains(next) ? -1 : 0
      header.append(rest.removeFirst())
    }
    return header
  }

  private static func continues(_ header: String, with rest: Substring) -> Bool {
    header.matches(#"([<,:=&]|->|\bwhere)\s*$|^(@[\w.]+(\([^()]*\))?\s*)+$"#)
      || String(rest.drop(while: \.isWhitespace).prefix(9)).matches(
        #"^([{>.]|->|(where|async|throws|rethrows)\b)"#)
  }

  private static func takeBody(from rest: inout Substring) -> String? {
    guard rest.first == "{" else { return nil }
    var depth = 0
    let block = rest.prefix { character in
      depth += character == "{" ? 1 : character == "}" ? -1 : 0
      return depth > 0
    }
    rest = rest[block.endIndex...].dropFirst()
    return String(block.dropFirst())
  }
}

extension String {
  /// Splits at each `separator` that stands outside all brackets.
  func splitOutsideBrackets(at separator: String) -> [String] {
    var (parts, open, rest) = ([""], [Character](), self[...])
    var previous: Character = " "
    while let next = rest.first {
      if open.isEmpty, rest.hasPrefix(separator) {
        parts.append("")
        rest = rest.dropFirst(separator.count)
        continue
      }
      if "([{".contains(next) || (next == "<" && (previous.isLetter || previous.isNumber)) {
        open.append(next)
      }
      if ")]}".contains(next) || (next == ">" && previous != "-" && open.last == "<") { _ = open.popLast() }
      parts[parts.count - 1].append(rest.removeFirst())
      previous = next
    }
    return parts.map(\.trimmed)
  }
}
