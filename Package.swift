// swift-tools-version: 6.1

import PackageDescription

/// A target that lives in the folder of the module that publishes it.
func module(_ folder: String, _ name: String, _ dependencies: [Target.Dependency] = []) -> Target {
  .target(name: name, dependencies: dependencies, path: "Modules/\(folder)/Sources/\(name)")
}

let modules = [
  module("core", "PaginatorCore"),
  module("async", "PaginatorAsync", ["PaginatorCore"]),
  module("testing", "PaginatorTesting", ["PaginatorCore"]),
]

/// The test target of a module.
func testTarget(of name: String, _ dependencies: [Target.Dependency] = []) -> Target {
  .testTarget(name: name + "Tests", dependencies: [.target(name: name), "TestSupport"] + dependencies)
}

let tests: [Target] = [
  .target(name: "TestSupport", dependencies: ["PaginatorTesting"], path: "Tests/Support"),
  testTarget(of: "PaginatorCore"),
  testTarget(of: "PaginatorAsync"),
]

let package = Package(
  name: "swift-paginator",
  platforms: [.iOS(.v16), .macOS(.v13), .tvOS(.v16), .watchOS(.v9), .visionOS(.v1)],
  products: modules.map { .library(name: $0.name, targets: [$0.name]) },
  targets: modules + tests
)
