import Foundation

/// The program behind `swift package diagnose-api-breaking-changes`.
struct Digester {
  private typealias Node = [String: Any]

  let scratch: Scratch

  func breaks(from old: Compiler.Product, to new: Compiler.Product) throws -> [String] {
    let report = try scratch.newFolder() / "breaks.txt"
    let inputs = try [old, new].flatMap { ["-input-paths", try dump($0).path] }
    try Program.output(of: ["swift", "api-digester", "-diagnose-sdk", "-o", report.path] + inputs)
    // The interface shows every new case and requirement, and the digester misses some defaults.
    return try report.text().lines.filter {
      !$0.matches(#"^/\*|added as a (protocol requirement|new enum case)$"#)
    }
  }

  private func dump(_ product: Compiler.Product) throws -> URL {
    let file = product.folder / "api.json"
    guard !file.exists else { return file }
    var command = ["swift", "api-digester", "-dump-sdk", "-abort-on-module-fail", "-avoid-location"]
    #if os(macOS)
      command += ["-sdk", try Program.output(of: ["xcrun", "--show-sdk-path"])]
    #endif
    try Program.output(of: command + ["-module", product.name, "-o", file.path] + product.importFlags)

    // The dump has `package` declarations too, which no app can use.
    var dump = try JSONSerialization.jsonObject(with: file.data()) as? Node ?? [:]
    let root = dump["ABIRoot"] as? Node ?? [:]
    dump["ABIRoot"] = Self.removing(Self.internalSymbols(in: root), from: root)
    try JSONSerialization.data(withJSONObject: dump).write(to: file)
    return file
  }

  private static func internalSymbols(in node: Node) -> Set<String> {
    let own = node["isInternal"] as? Bool == true ? [node["usr"] as? String].compactMap { $0 } : []
    return (node["children"] as? [Node] ?? []).reduce(Set(own)) { $0.union(internalSymbols(in: $1)) }
  }

  private static func removing(_ symbols: Set<String>, from node: Node) -> Node {
    var node = node
    for key in ["children", "conformances"] {
      node[key] = (node[key] as? [Node])?.filter { !symbols.contains($0["usr"] as? String ?? "") }
        .map { removing(symbols, from: $0) }
    }
    return node
  }
}
