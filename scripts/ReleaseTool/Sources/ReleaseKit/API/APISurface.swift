import Foundation

/// A module's public API, as a set of separate promises.
struct APISurface {
  struct Promise: Hashable {
    /// The type that it belongs to, with the conditions of the extension that it stands in.
    let owner: String
    let text: String

    var description: String { owner.isEmpty ? text : "\(owner): \(text)" }
  }

  /// What may change about a promise while it stays the same one.
  private struct Terms {
    let availability: Availability
    var propertyType: String?

    func changes(since old: Terms, of subject: String) -> [APIChange] {
      var changes = availability.changes(since: old.availability, of: subject)
      if let before = old.propertyType, let after = propertyType, before != after {
        changes.append(APIChange(bump: .major, text: "\(subject) is now \(after), not \(before)"))
      }
      return changes
    }
  }

  private struct Scope {
    var name = ""
    var conditions = ""
    var keyword = ""
    /// Whether members are public without saying so.
    var isOpen = false
    var availability = Availability()

    var owner: String { name + conditions }
  }

  private static let impliedProtocols = [
    "Swift.Hashable": ["Swift.Hashable", "Swift.Equatable"],
    "Swift.Comparable": ["Swift.Comparable", "Swift.Equatable"],
    "Swift.Codable": ["Swift.Decodable", "Swift.Encodable"],
  ]

  private(set) var promises: Set<Promise> = []
  /// Enum cases and protocol requirements: what a client must answer, in a switch or a conformance.
  private var demands: Set<Promise> = []
  /// Those of the demands that are members of a protocol, and so may have a default.
  private var requirements: Set<Promise> = []
  private var terms: [Promise: Terms] = [:]
  /// What extensions offer, which for a protocol includes its default implementations.
  private var implementations: Set<Promise> = []
  private var types: Set<String> = []
  private let module: String
  private let readsConditionalOnly: Bool

  /// The `#if` lines under which there is public API.
  var conditions: [String] {
    Set(promises.flatMap { $0.owner.groups(of: #"\[(#[^\]]*)\]"#).map { $0[1] } }).sorted()
  }

  /// Reads a `.swiftinterface`.
  init(module: String, interface: String) {
    (self.module, readsConditionalOnly) = (module, false)
    // A re-export is the same to clients, whichever of the sibling's SPI the module itself uses.
    let text = interface.replacing(pattern: #"@_spi\(\w+\) (?=import )"#, with: "")
    read(Declaration.all(in: text), in: Scope())
  }

  /// Reads what stands inside an `#if` in source files, since this platform may not compile it.
  init(module: String, conditionalPartOf sources: [String]) {
    (self.module, readsConditionalOnly) = (module, true)
    for source in sources where source.contains("#if") { read(Declaration.all(in: source), in: Scope()) }
  }

  /// Going by the text alone.
  func changes(since old: APISurface) -> [APIChange] { changes(since: old) { _ in true } }

  /// `asksMore` says whether a type that conforms to the named protocol must now supply more. The compiler knows
  /// that for certain, where the text only shows the defaults that are spelled like their requirements.
  func changes(since old: APISurface, asksMore: (String) throws -> Bool) rethrows
    -> [APIChange]
  {
    let removed = old.promises.subtracting(promises).map {
      APIChange(bump: .major, text: "removed \($0.description)")
    }
    let added = try promises.subtracting(old.promises).map { promise in
      var breaks =
        demands.contains(promise) && !implementations.contains(promise) && old.types.contains(promise.owner)
      if breaks, requirements.contains(promise) { breaks = try asksMore(promise.owner) }
      return APIChange(
        bump: breaks ? .major : .minor,
        text: "\(breaks ? "clients must now handle" : "added") \(promise.description)")
    }
    let lostDefaults = demands.intersection(old.implementations).subtracting(implementations).map {
      APIChange(bump: .major, text: "removed the default of \($0.description)")
    }
    let altered = terms.flatMap { promise, terms in
      old.terms[promise].map { terms.changes(since: $0, of: promise.description) } ?? []
    }
    return [removed, lostDefaults, altered, added].flatMap { $0.sorted { $0.text < $1.text } }
  }

  private mutating func read(_ declarations: [Declaration], in scope: Scope) {
    for declaration in declarations
    where !declaration.header.matches("__derived_|_ConstraintThatIsNotPartOfTheAPI") {
      let header = declaration.header
      let isCase = scope.keyword == "enum" && header.matches(Signature.keyword("case"))
      let isPublic =
        isCase || header.matches(Signature.keyword("public|open")) || header.hasPrefix("@_exported")
        || (scope.isOpen
          && !header.matches(Signature.keyword(#"(private|fileprivate|internal|package)(?!\()"#)))
      let typeKeyword = Signature.keyword(
        "struct|class(?! (?:func|var|final|subscript))|enum|actor|protocol|extension")
      if let type = Signature.withoutNoise(header).groups(of: typeKeyword + " (.*)").first {
        if isPublic || type[2] == "extension" {
          readType(
            declaration, prefix: type[1], keyword: type[2], rest: type[3], isPublic: isPublic, in: scope)
        }
      } else if isPublic {
        let signature = Signature(declaration)
        let names = isCase ? signature.cases : [signature.text]
        for text in names + signature.extras.map({ "\(signature.text) \($0)" })
        where counts(declaration) {
          let promise = Promise(owner: owner(scope, declaration), text: text)
          promises.insert(promise)
          if isCase || scope.keyword == "protocol", !text.matches("^typealias |^associatedtype .* = ") {
            demands.insert(promise)
            if !isCase { requirements.insert(promise) }
          }
          // A protocol's requirement comes before its default, and is the one that counts.
          if names.contains(text), terms[promise] == nil || scope.keyword != "extension" {
            terms[promise] = Terms(
              availability: Availability(of: header, within: scope.availability),
              propertyType: signature.propertyType)
          }
          if scope.keyword == "extension" { implementations.insert(promise) }
        }
      }
    }
  }

  private mutating func readType(
    _ declaration: Declaration, prefix: String, keyword: String, rest: String, isPublic: Bool, in outer: Scope
  ) {
    let clauses = rest.splitOutsideBrackets(at: " where ")
    let sides = clauses[0].splitOutsideBrackets(at: ":")
    let constraints = clauses.dropFirst().map { " where " + $0 }.joined()
    let name = String(sides[0].prefix { $0 != "<" }).replacing(pattern: "^\(module)\\.", with: "")
    var scope = Scope(name: outer.name.isEmpty ? name : "\(outer.name).\(name)", keyword: keyword)
    scope.isOpen = keyword == "protocol" || (keyword == "extension" && isPublic)
    let availability = Availability(of: declaration.header, within: outer.availability)
    if keyword == "extension" {
      scope.availability = availability
      scope.conditions = constraints + (prefix.isEmpty ? "" : " [\(prefix.trimmed)]")
    }
    if keyword != "extension" { types.insert(owner(scope, declaration)) }
    if counts(declaration) {
      if keyword != "extension" {
        let promise = Promise(
          owner: owner(outer, declaration), text: "\(prefix)\(keyword) \(sides[0])\(constraints)")
        promises.insert(promise)
        terms[promise] = Terms(availability: availability)
      }
      // Source text does not show whether an extended type is public; its public members stand for it.
      let isKnownPublic = keyword != "extension" || !readsConditionalOnly
      let protocols = sides.dropFirst().flatMap { $0.splitOutsideBrackets(at: ",") }
      for name in protocols.flatMap({ Self.impliedProtocols[$0] ?? [$0] }) where isKnownPublic {
        let promise = Promise(owner: owner(scope, declaration), text: "conforms to \(name)")
        promises.insert(promise)
        if keyword == "protocol" { demands.insert(promise) }
        if keyword == "extension" { terms[promise] = Terms(availability: availability) }
      }
      // Comparison, `allCases` and implicit raw values follow the order of the cases.
      if keyword == "enum",
        protocols.contains(where: { $0.matches(#"\b(Comparable|CaseIterable|U?Int\d*)$"#) })
      {
        let cases = declaration.members.filter { $0.header.matches(Signature.keyword("case")) }
        let order = cases.flatMap { Signature($0).cases }.listed
        promises.insert(Promise(owner: owner(scope, declaration), text: "is ordered \(order)"))
      }
    }
    read(declaration.members, in: scope)
  }

  /// An interface's conditions only guard compiler features, while those of source text choose platforms.
  private func owner(_ scope: Scope, _ declaration: Declaration) -> String {
    ((readsConditionalOnly ? declaration.conditions : []) + [scope.owner]).joined(separator: " ").trimmed
  }

  private func counts(_ declaration: Declaration) -> Bool {
    !declaration.conditions.isEmpty || !readsConditionalOnly
  }
}
