import Foundation

/// waivers.json: findings of the checks that a maintainer has judged wrong, each with the reason.
struct Waivers {
  private struct Finding: Decodable {
    let module: String
    /// The module's last release at the time. The waiver does not cover later ones.
    let since: String
    let finding: String
    let reason: String
  }

  struct Test: Decodable {
    /// The BOM version whose test it is.
    let release: String
    let test: String
    let reason: String
  }

  private struct File: Decodable {
    let api: [Finding]?
    let tests: [Test]?
  }

  static let fileName = "waivers.json"

  private var findings: [Finding] = []
  private var tests: [Test] = []

  init(in root: URL) throws {
    let url = root / Self.fileName
    guard url.exists else { return }
    let file = try decodeJSON(File.self, from: url.data(), name: Self.fileName)
    (findings, tests) = (file.api ?? [], file.tests ?? [])
    let entries =
      findings.map { ($0.finding, $0.since, $0.reason) } + tests.map { ($0.test, $0.release, $0.reason) }
    try entries.compactMap(Self.problem).throwIfAny()
  }

  /// Why a difference from `release` needs no bump, if it is waived.
  func reason(for finding: String, since release: ModuleRevision) -> String? {
    findings.first {
      $0.module == release.module.name && $0.finding == finding
        && Version($0.since) ?? .malformed >= release.version
    }?.reason
  }

  func tests(of release: Version) -> [Test] { tests.filter { Version($0.release) == release } }

  private static func problem(subject: String, version: String, reason: String) -> Problem? {
    if reason.trimmed.isEmpty {
      return Problem(
        "\(fileName) waives \(subject.quoted) without a reason.", mend: "say why the check is wrong.")
    }
    guard Version(version) == nil || subject.trimmed.isEmpty else { return nil }
    return Problem(
      "\(fileName) waives \(subject.quoted) for \(version.quoted).",
      mend: "name what is waived, and a released version.")
  }
}
