// swift-tools-version: 6.1

import PackageDescription

/// A target that lives in the folder of the module that publishes it.
func module(
  _ folder: String, _ name: String, _ dependencies: [Target.Dependency] = [], resources: [Resource]? = nil
) -> Target {
  .target(
    name: name, dependencies: dependencies, path: "Modules/\(folder)/Sources/\(name)", resources: resources)
}

/// The test target of a module.
func testTarget(of name: String, _ dependencies: [Target.Dependency] = [], exclude: [String] = []) -> Target {
  .testTarget(
    name: name + "Tests", dependencies: [.target(name: name), "TestSupport"] + dependencies, exclude: exclude)
}

let modules = [
  module("core", "PaginatorCore"),
  module("async", "PaginatorAsync", ["PaginatorCore"]),
  module(
    "store-file", "PaginatorFileStore", ["PaginatorCore", "CPaginatorZlib"],
    resources: [.copy("PrivacyInfo.xcprivacy")]),
  module("list", "PaginatorList", ["PaginatorAsync"]),
  module("account", "PaginatorAccount", ["PaginatorList", "PaginatorFileStore"]),
  module("http", "PaginatorHTTP", ["PaginatorCore"]),
  module("combine", "PaginatorCombine", ["PaginatorCore"]),
  module("analytics", "PaginatorAnalytics", ["PaginatorCore"]),
  module("testing", "PaginatorTesting", ["PaginatorCore"]),
]

let zlib = Target.systemLibrary(
  name: "CPaginatorZlib", path: "Modules/store-file/Sources/CPaginatorZlib", providers: [.apt(["zlib1g-dev"])]
)

/// The demo and what it is built from. None of them is a product.
let examples: [Target] = [
  .systemLibrary(
    name: "CPaginatorSQLite", path: "docs/examples/CPaginatorSQLite", providers: [.apt(["libsqlite3-dev"])]),
  .target(
    name: "SQLiteExample", dependencies: ["CPaginatorSQLite", "PaginatorCore"],
    path: "docs/examples/SQLiteExample"),
  .executableTarget(
    name: "paginator-demo",
    dependencies: [
      "PaginatorAccount", "PaginatorAnalytics", "PaginatorHTTP", "SQLiteExample",
    ],
    path: "docs/examples/Demo"),
  .target(
    name: "Samples", dependencies: ["PaginatorAccount", "PaginatorHTTP", "SQLiteExample"],
    path: "docs/examples/Samples"),
]

let tests: [Target] = [
  .target(name: "TestSupport", dependencies: ["PaginatorTesting"], path: "Tests/Support"),
  testTarget(of: "PaginatorCore"),
  testTarget(of: "PaginatorAsync"),
  testTarget(of: "PaginatorAnalytics"),
  testTarget(of: "PaginatorCombine"),
  testTarget(of: "PaginatorTesting", ["PaginatorAsync", "PaginatorFileStore", "PaginatorHTTP"]),
  testTarget(of: "PaginatorHTTP", ["PaginatorAsync"]),
  testTarget(of: "PaginatorList", ["PaginatorFileStore"]),
  testTarget(of: "PaginatorAccount"),
  testTarget(of: "PaginatorFileStore", ["PaginatorAsync", "store-process"], exclude: ["Fixtures"]),
  .executableTarget(
    name: "store-process", dependencies: ["PaginatorAccount", "PaginatorHTTP"], path: "Tests/StoreProcess"),
  .executableTarget(
    name: "paginator-stress",
    dependencies: modules.map { .target(name: $0.name) } + ["CPaginatorZlib", "TestSupport"],
    path: "Tests/Stress"),
  .executableTarget(
    name: "paginator-benchmarks", dependencies: modules.map { .target(name: $0.name) } + ["TestSupport"],
    path: "Tests/Benchmarks"),
  .testTarget(
    name: "IntegrationTests",
    dependencies: [
      "PaginatorAccount", "PaginatorHTTP", "SQLiteExample", "TestSupport",
      "paginator-demo",
      "paginator-stress",
    ],
    path: "Tests/Integration", exclude: ["Fixtures"]),
  .testTarget(
    name: "SamplesTests", dependencies: ["SQLiteExample", "Samples", "TestSupport"], path: "Tests/Samples"),
  .testTarget(
    name: "ServerTests",
    dependencies: [
      "PaginatorHTTP", "PaginatorList", "Samples", "TestSupport", "paginator-demo", "store-process",
    ]),
]

let package = Package(
  name: "swift-paginator",
  platforms: [.iOS(.v16), .macOS(.v13), .tvOS(.v16), .watchOS(.v9), .visionOS(.v1)],
  products: modules.map { .library(name: $0.name, targets: [$0.name]) },
  targets: modules + [zlib] + examples + tests
)
