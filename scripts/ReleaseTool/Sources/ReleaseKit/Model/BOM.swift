/// The bill of materials: the versions of the modules that were released together.
struct BOM: Equatable {
  struct Module: Equatable {
    let name: String
    var version: Version
    let product: String
    var requires: [String: Range<Version>]

    var isReleased: Bool { version != .unreleased }
    /// The name of the module's own package and repository.
    var package: String { BOM.packagePrefix + name }
    var sourcesPath: String { "Modules/\(name)/Sources" }
    var tag: String { "\(name)/\(version)" }
    /// As the changelog spells it.
    var title: String { "\(name) \(version)" }
    var requirements: [(name: String, range: Range<Version>)] {
      requires.sorted { $0.key < $1.key }.map { ($0.key, $0.value) }
    }
  }

  static let fileName = "BOM.json"
  static let packagePrefix = "paginator-"
  static let package = packagePrefix + "bom"
  static let product = "PaginatorBOM"

  var version: Version
  /// By name.
  var modules: [Module]
  /// Commits whose versions were a mistake, and count as never released.
  var withdrawn: [String] = []

  var releasedModules: [Module] { modules.filter(\.isReleased) }

  subscript(name: String) -> Module? { modules.first { $0.name == name } }

  /// The modules, each after those that it requires. Modules in a cycle are left out.
  var buildOrder: [Module] {
    var order: [Module] = []
    while let next = modules.first(where: { module in
      !order.contains(module) && module.requires.keys.compactMap { self[$0] }.allSatisfy(order.contains)
    }) {
      order.append(next)
    }
    return order
  }

  /// The module `name` and everything that it needs, in build order.
  func closure(of name: String) -> [Module] {
    var needed: Set = [name]
    for module in buildOrder.reversed() where needed.contains(module.name) {
      needed.formUnion(module.requires.keys)
    }
    return buildOrder.filter { needed.contains($0.name) }
  }
}
