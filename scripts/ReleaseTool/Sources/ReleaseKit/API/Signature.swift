import Foundation

/// A member's declaration, in the form that matters to its callers.
struct Signature {
  /// What is no part of a declaration's identity.
  private static let noise =
    #"(@(_has\w+|_inherits\w+|_alwaysEmitIntoClient|discardableResult|inlinable|objc|unchecked)|@(inline|_implements)\(\S*( \S*)?\)"#
    + #"|\b(final|convenience|public|lazy|\w+\(set\))) "#

  /// Without default values or the inner names of parameters.
  private(set) var text: String
  /// What the declaration offers beyond that. Each can be added without a break.
  private(set) var extras: [String] = []
  /// A property's type, if its text shows one. Source text may leave it to the compiler.
  private(set) var propertyType: String?

  init(_ declaration: Declaration) {
    text = Self.withoutNoise(declaration.header)
    if declaration.header.contains("@discardableResult") { extras.append("has a discardable result") }
    let hasSetter = declaration.body?.matches(#"(^|\s)(set|_modify|didSet|willSet)\b\s*($|[{(\n])"#)
    let isVariable = text.matches(Self.keyword("var|subscript"))
    if isVariable, hasSetter ?? true, !declaration.header.contains("(set)") { extras.append("is settable") }
    text = text.replacing(pattern: #"\blet (?=`?\w+`? ?[:=])"#, with: "var ")
    if !isVariable { text = text.replacing(pattern: #" -> (\(\)|(Swift\.)?Void)(?=$| where )"#, with: "") }
    simplifyParameters()
    separatePropertyType()
  }

  /// For a list of enum cases, each by itself.
  var cases: [String] {
    text.splitOutsideBrackets(at: ",").enumerated().map { $0 == 0 ? $1 : "case \($1)" }
  }

  static func withoutNoise(_ header: String) -> String {
    header.replacing(pattern: noise, with: "").replacing(pattern: Availability.attribute, with: "")
  }

  /// Matches the attributes and modifiers of a declaration, and then one of the keywords in `choices`.
  static func keyword(_ choices: String) -> String {
    #"^((?:@[\w.]+(?:\([^()]*\))? |[a-z]+(?:\(\w+\))? )*?)("# + choices + #")\b"#
  }

  private mutating func separatePropertyType() {
    guard let start = text.groups(of: Self.keyword("var") + #" `?\w+`?"#).first else { return }
    let sides = String(text.dropFirst(start[0].count)).splitOutsideBrackets(at: " = ")
    text = start[0]
    propertyType =
      sides[0].hasPrefix(":") ? String(sides[0].dropFirst()).trimmed : sides.last.flatMap(Self.type)
  }

  /// The type of a literal, or of a call to an initializer.
  private static func type(of value: String) -> String? {
    let literals = [
      (#"^-?[\d_]+$"#, "Int"), (#"^-?[\d_]+\.\d+$"#, "Double"), ("^(true|false)$", "Bool"),
      (#"^".*"$"#, "String"),
    ]
    return literals.first { value.matches($0.0) }?.1 ?? value.groups(of: #"^([A-Z]\w*)\([^()]*\)$"#).first?[1]
  }

  private mutating func simplifyParameters() {
    guard let start = text.groups(of: Self.keyword("func|init|subscript") + #"[^(]*\("#).first else { return }
    let parts = String(text.dropFirst(start[0].count)).splitOutsideBrackets(at: ")")
    let parameters = parts[0].splitOutsideBrackets(at: ",").map { parameter in
      let sides = parameter.splitOutsideBrackets(at: " = ")
      let plain = sides[0].replacing(pattern: #"^(\S+) \S+:"#, with: "$1:")
      if sides.count > 1 { extras.append("defaults \(plain.prefix { $0 != ":" }) to \(sides[1])") }
      return plain
    }
    text = start[0] + parameters.listed + text.dropFirst(start[0].count + parts[0].count)
  }
}
