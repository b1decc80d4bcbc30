import Foundation

/// What a declaration's `@available` attributes say, however they are ordered, split or spelled.
struct Availability: Equatable {
  /// By platform, the first version that has the declaration, and the first that no longer does.
  private var introduced: [String: String] = [:]
  private var obsoleted: [String: String] = [:]
  /// Such as "unavailable on tvOS".
  private var bans: Set<String> = []
  private var deprecations: Set<String> = []

  static let attribute = #"@available\(([^()]*)\) ?"#

  init() {}

  /// A member of an extension has that extension's availability too, which is `outer`.
  init(of header: String, within outer: Availability) {
    self = outer
    for attribute in header.groups(of: Self.attribute) {
      let arguments = attribute[1].components(separatedBy: ",").map(\.trimmed)
      for argument in arguments { read(argument, platform: arguments[0]) }
    }
  }

  /// `subject` names the declaration.
  func changes(since old: Availability, of subject: String) -> [APIChange] {
    guard self != old else { return [] }
    let lost = limits(beyond: old)
    guard lost.isEmpty else { return [APIChange(bump: .major, text: "\(subject) is now \(lost.listed)")] }
    let news = deprecations.subtracting(old.deprecations).isEmpty ? "has other availability" : "is deprecated"
    return [APIChange(bump: .minor, text: "\(subject) \(news)")]
  }

  /// Where it cannot be used, although `other` can.
  private func limits(beyond other: Availability) -> [String] {
    func isBelow(_ first: String, _ second: String) -> Bool {
      first.compare(second, options: .numeric) == .orderedAscending
    }
    let later = introduced.filter { isBelow(other.introduced[$0] ?? "0", $1) }
    let sooner = obsoleted.filter { platform, version in
      other.obsoleted[platform].map { isBelow(version, $0) } ?? true
    }
    return
      (later.map { "only from \($0) \($1)" } + sooner.map { "only before \($0) \($1)" }
      + bans.subtracting(other.bans)).sorted()
  }

  private mutating func read(_ argument: String, platform: String) {
    let words = argument.split { $0 == " " || $0 == ":" }.map(String.init)
    let version = words.dropFirst().first?.replacing(pattern: #"(\.0)+$"#, with: "")
    switch (words.first, version) {
    case ("deprecated", _): deprecations.insert("\(platform) \(version ?? "")")
    case ("unavailable", _), ("noasync", _): bans.insert("\(argument) on \(platform)")
    case ("introduced", let version?): introduced[platform] = version
    case ("obsoleted", let version?): obsoleted[platform] = version
    case ("message", _), ("renamed", _): break
    case (let platform?, let version?): introduced[platform] = version
    default: break
    }
  }
}
