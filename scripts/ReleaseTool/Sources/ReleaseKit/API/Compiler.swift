import Foundation

/// Compiles modules of any revision, straight from their folders.
///
/// It calls the compiler and the API digester as SwiftPM would, but skips function bodies wherever only an
/// interface is needed, which takes seconds where a package build takes minutes.
final class Compiler {
  /// The folder with a module's compiled forms, and the flags with which to import it.
  struct Product {
    let name: String
    let folder: URL
    let importFlags: [String]

    func interface() throws -> String { try (folder / "\(name).private.swiftinterface").text() }
  }

  private let project: Project
  private var products: [String: Product] = [:]

  init(project: Project) { self.project = project }

  /// The module's interface, over its siblings of the same revision.
  func interface(of target: ModuleRevision) throws -> Product {
    let closure = target.revision.bom.closure(of: target.module.name)
    guard !closure.isEmpty else {
      throw Failure("The requirements of \(target.module.name) lead into a cycle.")
    }
    let siblings = closure.dropLast()
    return try interface(
      of: target, against: siblings.map { ModuleRevision(module: $0, revision: target.revision) })
  }

  /// Compiles the whole module, function bodies included, over `siblings` in build order.
  func compile(_ target: ModuleRevision, against siblings: [ModuleRevision]) throws {
    try run(["-emit-sil", "-o", "/dev/null"] + importFlags(for: target, against: siblings), on: target)
  }

  /// The breaks that the digester behind `swift package diagnose-api-breaking-changes` finds.
  func breaks(from old: Product, to new: Product) throws -> [String] {
    let report = try project.scratch.newFolder() / "breaks.txt"
    let inputs = try [old, new].flatMap { ["-input-paths", try dump($0).path] }
    try Program.output(of: ["swift", "api-digester", "-diagnose-sdk", "-o", report.path] + inputs)
    return try report.text().lines.filter { !$0.hasPrefix("/*") }
  }

  private func dump(_ product: Product) throws -> URL {
    let file = product.folder / "api.json"
    guard !file.exists else { return file }
    var command = ["swift", "api-digester", "-dump-sdk", "-abort-on-module-fail", "-avoid-location"]
    #if os(macOS)
      command += ["-sdk", try Program.output(of: ["xcrun", "--show-sdk-path"])]
    #endif
    try Program.output(of: command + ["-module", product.name, "-o", file.path] + product.importFlags)
    return file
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
        "-Xfrontend", "-experimental-skip-non-inlinable-function-bodies",
      ], on: target)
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
    let files = try (sources(of: target) / product).swiftFiles.map(\.path)
    guard !files.isEmpty else { throw Failure("\(target.module.sourcesPath)/\(product) has no Swift files.") }
    let run = try Program(
      [
        "swiftc", "-wmo", "-parse-as-library", "-swift-version", "6", "-suppress-warnings", "-module-name",
        product,
      ] + flags + files)
    guard run.status != 0 else { return }
    let errors = run.errors.lines.filter { $0.matches(#"^(\S.*: )?error: "#) }.prefix(5).map { "  " + $0 }
    let place = target.revision.commit == nil ? "in the working tree" : "at \(target.version)"
    throw Failure(
      "\(product) \(place) does not compile:\n"
        + (errors.isEmpty ? run.errors : errors.joined(separator: "\n")))
  }
}
