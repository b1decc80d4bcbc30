// swift-tools-version: 6.1

import PackageDescription

// A package of its own, so that it still builds when the library or its manifest is broken.
let package = Package(
  name: "release-tool",
  platforms: [.macOS(.v13)],
  targets: [
    .target(name: "ReleaseKit"),
    .executableTarget(name: "release-tool", dependencies: ["ReleaseKit"]),
    .testTarget(name: "ReleaseKitTests", dependencies: ["ReleaseKit"]),
  ]
)
