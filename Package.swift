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

let package = Package(
  name: "swift-paginator",
  platforms: [.iOS(.v16), .macOS(.v13), .tvOS(.v16), .watchOS(.v9), .visionOS(.v1)],
  products: modules.map { .library(name: $0.name, targets: [$0.name]) },
  targets: modules
)
