import Foundation

extension BOM {
  private struct File: Decodable {
    struct Entry: Decodable {
      let version: String
      let product: String
      let requires: [String: String]?
    }

    let version: String
    let modules: [String: Entry]
    let withdrawn: [String]?
  }

  /// Throws if the file has the wrong shape. Malformed values are added to `problems`.
  init(json: Data, problems: inout [Problem]) throws {
    let file = try decodeJSON(File.self, from: json, name: Self.fileName)
    version = Version(file.version).flatMap { $0.isCalendarVersion ? $0 : nil } ?? .malformed
    if !version.isWellFormed {
      problems.append(
        Problem(
          "The BOM's version \(file.version.quoted) is malformed.",
          mend: "write YYYY.M.N, with no leading zeros."))
    }
    modules = file.modules.sorted { $0.key < $1.key }.map { Self.module($0, $1, &problems) }
    if modules.isEmpty {
      problems.append(Problem("The BOM has no modules.", mend: "list them under \"modules\"."))
    }
    for commit in file.withdrawn ?? [] {
      if commit.matches("^[0-9a-f]{7,}$") {
        withdrawn.append(commit)
      } else {
        problems.append(Problem("\(commit.quoted) cannot be withdrawn.", mend: "give a commit's hash."))
      }
    }
  }

  private static func module(_ name: String, _ entry: File.Entry, _ problems: inout [Problem]) -> Module {
    var module = Module(
      name: name, version: Version(entry.version) ?? .malformed, product: entry.product, requires: [:])
    if !name.matches("^[a-z][a-z0-9-]*$") || module.package == package {
      problems.append(
        Problem(
          "\(name.quoted) cannot name a module.",
          mend: "use lower-case letters, digits and hyphens, and not \"bom\"."))
    }
    if !module.version.isWellFormed {
      problems.append(
        Problem(
          "\(name)'s version \(entry.version.quoted) is malformed.",
          mend: "write X.Y.Z, with no leading zeros or suffix."))
    }
    for (sibling, text) in (entry.requires ?? [:]).sorted(by: <) {
      module.requires[sibling] = Range(text: text) ?? Version.malformed..<Version(.max, 0, 0)
      guard Range(text: text) == nil else { continue }
      problems.append(
        Problem(
          "\(name)'s range for \(sibling), \(text.quoted), is malformed.",
          mend: "write it like \"1.2.0..<2.0.0\"."))
    }
    return module
  }

  var json: String {
    let entries = modules.map { module in
      let ranges = module.requirements.map { "\($0.quoted): \"\($1)\"" }.listed
      return """
            \(module.name.quoted): {
              "version": "\(module.version)",
              "product": \(module.product.quoted),
              "requires": {\(ranges.isEmpty ? "" : " \(ranges) ")}
            }
        """
    }
    let mistakes = withdrawn.isEmpty ? "" : "  \"withdrawn\": [\(withdrawn.map(\.quoted).listed)],\n"
    return
      "{\n  \"version\": \"\(version)\",\n\(mistakes)  \"modules\": {\n\(entries.joined(separator: ",\n"))\n  }\n}\n"
  }
}
