import Foundation

/// How far a version moves.
enum Bump: String, Comparable, CaseIterable {
  case nothing, patch, minor, major

  static func < (left: Self, right: Self) -> Bool {
    allCases.firstIndex(of: left) ?? 0 < allCases.firstIndex(of: right) ?? 0
  }
}

/// Three numbers: a module's X.Y.Z, or a BOM's YYYY.M.N.
struct Version: Hashable, Comparable, CustomStringConvertible {
  /// Stands for a version that has been reported as malformed, so that the other checks can go on.
  static let malformed = Version(-1, 0, 0)

  /// The version of a module that has yet to be released.
  static let unreleased = Version(0, 0, 0)

  let major: Int
  let minor: Int
  let patch: Int
  /// Counts the hotfixes to a BOM whose next number is taken. They sort between the two.
  private(set) var hotfix = 0

  init(_ major: Int, _ minor: Int, _ patch: Int) {
    (self.major, self.minor, self.patch) = (major, minor, patch)
  }

  /// Leading zeros are refused, since SwiftPM would drop them.
  init?(_ text: String) {
    let numbers = text.replacingOccurrences(of: "-hotfix", with: "").split(separator: ".").compactMap {
      Int32($0)
    }.map(Int.init)
    guard (3...4).contains(numbers.count), numbers.allSatisfy({ $0 >= 0 }) else { return nil }
    self.init(numbers[0], numbers[1], numbers[2] - (numbers.count - 3))
    if numbers.count == 4, isCalendarVersion, patch >= 0 { hotfix = numbers[3] }
    guard description == text else { return nil }
  }

  /// To SwiftPM a hotfix is a pre-release of the next number, and so comes just before that.
  var description: String {
    hotfix == 0 ? "\(major).\(minor).\(patch)" : "\(major).\(minor).\(patch + 1)-hotfix.\(hotfix)"
  }
  var isWellFormed: Bool { self != .malformed }
  var isCalendarVersion: Bool { (2000...9999).contains(major) && (1...12).contains(minor) }

  static func < (left: Self, right: Self) -> Bool {
    (left.major, left.minor, left.patch, left.hotfix) < (right.major, right.minor, right.patch, right.hotfix)
  }

  func bumped(_ bump: Bump) -> Version {
    switch bump {
    case .nothing: self
    case .patch: Version(major, minor, patch + 1)
    case .minor: Version(major, minor + 1, 0)
    case .major: Version(major + 1, 0, 0)
    }
  }

  func bump(since old: Version) -> Bump { Bump.allCases.last { self >= old.bumped($0) } ?? .nothing }

  /// The BOM version that follows this one on `date`, by UTC. It never goes back, even if the clock has.
  func nextCalendarVersion(on date: Date) -> Version {
    let parts = Calendar(identifier: .gregorian).dateComponents(in: .gmt, from: date)
    return max(Version(parts.year ?? major, parts.month ?? minor, 0), bumped(.patch))
  }

  /// The BOM version for a hotfix to this one. It is none of `taken`, and comes before every later release.
  func nextHotfixVersion(taken: [Version]) -> Version {
    guard taken.contains(bumped(.patch)) else { return bumped(.patch) }
    var next = self
    repeat { next.hotfix += 1 } while taken.contains(next)
    return next
  }

  /// The versions that have all of this one's API.
  var compatibleRange: Range<Version> { Version(major, minor, 0)..<bumped(.major) }
}

extension Range<Version> {
  /// Reads the form that `description` gives, as in "1.2.0..<2.0.0".
  init?(text: String) {
    let bounds = text.components(separatedBy: "..<").map { Version($0.trimmed) }
    guard bounds.count == 2, let lower = bounds[0], let upper = bounds[1], lower < upper else { return nil }
    self = lower..<upper
  }
}
