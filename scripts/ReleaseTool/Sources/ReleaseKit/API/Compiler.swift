import Foundation

/// Compiles modules of any revision, straight from their folders.
///
/// It calls the compiler as SwiftPM would, but skips function bodies wherever only an
/// interface is needed, which takes seconds where a package build takes minutes.
final class Compiler {
  /// The folder with a module's compiled forms, and the flags with which to import it.
  struct Product {
    let name: String
    let folder: URL
    let importFlags: [String]

    func interface() throws -> String { try (folder / "\(name).private.swiftinterface").text() }
  }

  private static let skipsBodies = ["-Xfrontend", "-experimental-skip-non-inlinable-function-bodies"]

  private let project: Project
  private var products: [String: Product] = [:]

  init(project: Project) { self.project = project }

  /// The module's interface, over its siblings of the same revision.
  func interface(of target: ModuleRevision) throws -> Product {
    try interface(of: target, against: siblings(of: target))
  }

  private func siblings(of target: ModuleRevision) throws -> [ModuleRevision] {
    let closure = target.revision.bom.closure(of: target.module.name)
    guard !closure.isEmpty else {
      throw Failure("The requirements of \(target.module.name) lead into a cycle.")
    }
    return closure.dropLast().map { ModuleRevision(module: $0, revision: target.revision) }
  }

  /// Compiles the whole module, function bodies included, over `siblings` in build order.
  func compile(_ target: ModuleRevision, against siblings: [ModuleRevision]) throws {
    try run(["-emit-sil", "-o", "/dev/null"] + importFlags(for: target, against: siblings), on: target)
  }

  /// For each protocol, by its last name: how many requirements a conforming type must meet itself.
  func requirementsWithoutDefault(in target: ModuleRevision) throws -> [String: Int] {
    let file = try project.scratch.newFolder() / "module.sil"
    // Only for a module that may evolve does the compiler record which requirements have defaults.
    try run(
      ["-enable-library-evolution", "-emit-silgen", "-o", file.path] + Self.skipsBodies
        + importFlags(for: target, against: siblings(of: target)), on: target)
    let tables = try file.text().groups(of: #"(?ms)^sil_default_witness_table (?:\w+ )?(\w+) \{$(.*?)^\}"#)
    return Dictionary(
      tables.map { ($0[1], $0[2].lines.count { $0.trimmed == "no_default" }) }, uniquingKeysWith: +)
  }

  private func interface(of target: ModuleRevision, against siblings: [ModuleRevision]) throws -> Product {
    let key = (siblings + [target]).map { "\($0.module.name)@\($0.revision.commit ?? "")" }.listed
    if let product = products[key] { return product }
    let (folder, name) = (try project.scratch.newFolder(), target.module.product)
    let flags = try importFlags(for: target, against: siblings)
    let stem = (folder / name).path
    try run(
      flags + [
        "-emit-module", "-emit-module-path", stem + ".swiftmodule", "-emit-module-interface-path",
        stem + ".swiftinterface",
        "-emit-private-module-interface-path", stem + ".private.swiftinterface",
        "-no-verify-emitted-module-interface",
      ] + Self.skipsBodies, on: target)
    let product = Product(name: name, folder: folder, importFlags: flags + ["-I", folder.path])
    products[key] = product
    return product
  }

  private func importFlags(for target: ModuleRevision, against siblings: [ModuleRevision]) throws -> [String]
  {
    let below =
      try siblings.last.map { try interface(of: $0, against: siblings.dropLast()).importFlags } ?? []
    let sources = try sources(of: target)
    let shims = sources.subfolders.map { sources / $0 }.filter { ($0 / "module.modulemap").exists }
    return below + shims.flatMap { ["-I", $0.path] }
  }

  func sources(of target: ModuleRevision) throws -> URL {
    try project.files(at: target.revision.commit) / target.module.sourcesPath
  }

  private func run(_ flags: [String], on target: ModuleRevision) throws {
    let product = target.module.product
    var files = try (sources(of: target) / product).swiftFiles.map(\.path)
    guard !files.isEmpty else { throw Failure("\(target.module.sourcesPath)/\(product) has no Swift files.") }
    if try project.manifest(at: target.revision.commit).hasResources(product) {
      // SwiftPM writes this for a target with resources.
      let accessor = try project.scratch.newFolder() / "Resources.swift"
      try accessor.write(
        "import Foundation\nextension Foundation.Bundle { static let module = Bundle.main }\n")
      files.append(accessor.path)
    }
    let run = try Program(
      [
        "swiftc", "-wmo", "-parse-as-library", "-swift-version", "6", "-suppress-warnings", "-module-name",
        product, "-package-name", target.module.package,
      ] + flags + files)
    guard run.status != 0 else { return }
    let errors = run.errors.lines.filter { $0.matches(#"^(\S.*: )?error: "#) }.prefix(5).map { "  " + $0 }
    let place = target.revision.commit == nil ? "in the working tree" : "at \(target.version)"
    throw Failure(
      "\(product) \(place) does not compile:\n"
        + (errors.isEmpty ? run.errors : errors.joined(separator: "\n")))
  }
}
