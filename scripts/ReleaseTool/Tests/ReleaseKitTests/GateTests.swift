import Foundation
import Testing

@testable import ReleaseKit

struct GateTests {
  let checkout: Checkout

  init() throws { checkout = try .small() }

  @Test(arguments: [
    ["public func count() -> Int { 1 }", "", "digester: Func count() has been removed"],
    ["func area() -> Int", "func area() -> Int; func sides() -> Int", "must now handle Shape: func sides()"],
    ["case red", "case red, green", "must now handle Colour: case green"],
    ["count() -> Int", "count() async -> Int", "removed func count() -> Swift.Int"],
    ["public func count", "@MainActor public func count", "removed func count()"],
    ["work: ()", "work: @escaping ()", "removed func later"],
    ["work: ()", "work: @Sendable ()", "removed func later"],
  ])
  func breakNeedsAMajor(change: [String]) throws {
    try checkout.editCore(change[0], change[1])
    #expect(checkout.run("api-diff").fails(saying: change[2], "core needs a major bump from 1.0.0, to 2.0.0"))
    try checkout.setCore(1, 1, 0)
    #expect(checkout.run("api-diff").fails(saying: "the next BOM has 1.1.0"))
    try checkout.setCore(2, 0, 0)
    #expect(checkout.run("api-diff").passes(saying: change[2]))
  }

  @Test(arguments: [
    ["public func count", "public func wave() {}\npublic func count"],
    ["func area() -> Int }", "func area() -> Int; func fill() }\nextension Shape { public func fill() {} }"],
    ["name: String) -> String { helper", "name: String = \"{\") -> String { helper"],
    [
      "public func count",
      "public enum Size { case big }\npublic protocol Box { func open() }\npublic func count",
    ],
  ])
  func additionNeedsAMinor(change: [String]) throws {
    try checkout.editCore(change[0], change[1])
    try checkout.setCore(1, 0, 1)
    #expect(checkout.run("api-diff").fails(saying: "core needs a minor bump"))
    try checkout.setCore(1, 1, 0)
    #expect(checkout.run("api-diff").passes(saying: "minor  added"))
  }

  @Test func usingASiblingsSPIChangesNoAPIAndRemovingItIsABreak() throws {
    try checkout.addToCore("@_spi(Siblings) public func inner() {}")
    try checkout.publish("core: minor")
    try checkout.write(
      "Modules/list/Sources/List/Inner.swift", "@_spi(Siblings) import Core\nfunc use() { inner() }\n")
    #expect(checkout.run("api-diff").passes(saying: "list: no API change"))
    try checkout.editCore("func inner()", "func renamed()")
    #expect(checkout.run("api-diff", "core").fails(saying: "core needs a major bump"))
  }

  @Test func changesThatBreakNoClientNeedOnlyAMinor() throws {
    try checkout.addToCore(
      """
      package func shared() {}
      package protocol Part {}
      extension Colour: Part {}
      public struct Old: Equatable { public func use() {} }
      @available(iOS, introduced: 17) @available(macOS 14, *) public func modern() {}
      #if canImport(Nothing)
      public let limit = 10
      #endif
      """)
    try checkout.publish("core: minor")
    try checkout.editCore("package func shared() {}", "package func shared(by: Int) {}")
    try checkout.editCore("package protocol Part {}\nextension Colour: Part {}", "")
    try checkout.editCore("let limit =", "let limit: Int =")
    #expect(checkout.run("api-diff").passes(saying: "core: no API change"))

    try checkout.editCore("public struct Old", "@available(*, deprecated) public struct Old")
    try checkout.editCore(
      "(iOS, introduced: 17) @available(macOS 14, *)",
      "(macOS 14, *) @available(iOS, introduced: 17, deprecated: 18)")
    try checkout.editCore(
      "func area() -> Int }",
      """
      func area() -> Int; mutating func fill<T: Equatable>(_ colour: T) async throws }
      extension Shape { public func fill(_ any: some Equatable) {} }
      """)
    let run = checkout.run("api-diff")
    #expect(
      run.fails(saying: "core needs a minor", "struct Old is deprecated", "func modern() is deprecated"),
      "\(run)")
    try checkout.editCore("extension Shape {", "extension Shape where Self: Hashable {")
    #expect(
      checkout.run("api-diff").fails(
        saying: "core needs a major", "must now handle Shape: mutating func fill"))
  }

  @Test func waiverCoversOneFindingAndNeedsAReason() throws {
    func waive(_ finding: String, since: String = "1.0.0", reason: String = "Nobody can tell.") throws {
      try checkout.write(
        Waivers.fileName,
        #"{"api": [{"module": "core", "since": "\#(since)", "finding": "\#(finding)", "reason": "\#(reason)"}]}"#
      )
    }
    let finding = "clients must now handle Colour: case green"
    try checkout.editCore("case red", "case red, green")
    try checkout.declare("core: patch")
    try waive(finding, reason: " ")
    #expect(checkout.run("api-diff").fails(saying: "without a reason"))
    try waive(finding, since: "0.9.0")
    #expect(checkout.run("api-diff").fails(saying: "core needs a major", "waive it in waivers.json"))
    try waive(finding)
    #expect(checkout.run("api-diff").passes(saying: "(waived: Nobody can tell.)"))
    try checkout.editCore("green", "green, blue")
    #expect(checkout.run("api-diff").fails(saying: "core needs a major"))
  }

  @Test func internalChangeNeedsNoBump() throws {
    try checkout.editCore("helper", "assistant")
    try checkout.editCore("_ work:", "_ job:")
    try checkout.addToCore("struct Hidden: Shape { func area() -> Int { 0 } }")
    #expect(checkout.run("api-diff").passes(saying: "core: no API change since 1.0.0"))
  }

  @Test func committedBumpThatIsTooSmallKeepsFailing() throws {
    try checkout.editCore("public func count", "func count")
    for minor in 1...2 {
      try checkout.setCore(1, minor, 0)
      try checkout.commit()
      #expect(checkout.run("api-diff").fails(saying: "major bump from 1.0.0"))
    }
    try checkout.setCore(2, 0, 0)
    try checkout.commit()
    #expect(checkout.run("api-diff").passes())
  }

  @Test func newFileAndEachModuleCount() throws {
    try (checkout.root / "Modules/list/Sources/List/New.swift").write("public let answer = 42\n")
    #expect(checkout.run("api-diff").fails(saying: "list needs a minor"))
    #expect(checkout.run("api-diff", "core").passes())
    #expect(checkout.run("api-diff", "kore").status == 2)
  }

  @Test func whatThisPlatformCannotCompileIsComparedAsText() throws {
    try checkout.addToCore(
      "#if canImport(Nothing)\nextension Shape {\npublic func draw(\n  at: Int\n) { \"}\" }\n}\n#endif")
    try checkout.commitWithNote()
    #expect(
      checkout.run("release", "core=patch").fails(
        saying: "added [#if canImport(Nothing)] Shape: func draw(at: Int)"))
    #expect(checkout.run("release", "core=minor").passes())
    try checkout.editCore("draw(\n  at: Int\n) { \"}\" }", "draw(at: Int) {} // public func other()")
    #expect(checkout.run("api-diff").passes(saying: "under #if canImport(Nothing), only the text"))
    try checkout.editCore("canImport(Nothing)", "canImport(Nothing) && os(macOS)")
    #expect(checkout.run("api-diff").fails(saying: "removed [#if canImport(Nothing)] Shape"))
    try checkout.editCore(" && os(macOS)", "")
    try checkout.editCore("draw(at", "draw(in")
    #expect(checkout.run("api-diff").fails(saying: "major bump"))
  }

  @Test(arguments: [
    [".iOS(.v16)", ".iOS(.v17)", "iOS 17.0"], ["version: 6.0", "version: 6.1", "tools 6.1.0"],
  ])
  func raisedMinimumIsABreak(change: [String]) throws {
    try checkout.edit("Package.swift", change[0], change[1])
    #expect(checkout.run("api-diff").fails(saying: "now needs \(change[2])", "list needs a major"))
  }

  @Test func sourceThatDoesNotCompileIsAnError() throws {
    try checkout.editCore("-> Int { 1 }", "-> Nonsense { 1 }")
    #expect(checkout.run("api-diff").fails(saying: "does not compile", "Nonsense"))
  }

  @Test(arguments: [
    ["public let a: Int", "public var a: Int", "minor"],
    ["public var a: Int", "public var a: Int {\n get\n }", "major"],
    ["public var a: Int", "public var a: Int?", "major"],
    ["public let a = 1", "public let a: Int = 2", "nothing"],
    ["public let a = 1", "public let a: Double = 1", "major"],
    ["public let a = make()", "public let a: Box<Int> = make()", "nothing"],
    ["public func f()", "public func f() -> Void", "nothing"],
    ["public struct S {}", "@available(*, deprecated)\npublic struct S {}", "minor"],
    [
      "@available(iOS 17, tvOS 17, *)\npublic func f()", "@available(tvOS 17.0, iOS 17, *)\npublic func f()",
      "nothing",
    ],
    [
      "@available(iOS 17, tvOS 17, *) public func f()",
      "@available(tvOS, introduced: 17) @available(iOS 17, *) public func f()", "nothing",
    ],
    [
      "@available(iOS, introduced: 17) public func f()",
      "@available(iOS, introduced: 17, deprecated: 18) public func f()", "minor",
    ],
    ["@available(iOS 18, *) public struct S {}", "@available(iOS 17, *) public struct S {}", "minor"],
    ["@available(iOS 17, *) public struct S {}", "@available(iOS 17.4, *) public struct S {}", "major"],
    ["public func f()", "@available(tvOS, unavailable) public func f()", "major"],
    ["public func f()", "@available(iOS, obsoleted: 20) public func f()", "major"],
    [
      "extension S {\n public func f()\n }", "@available(iOS 18, *) extension S {\n public func f()\n }",
      "major",
    ],
    ["extension S : P {}", "@available(iOS 18, *) extension S : P {}", "major"],
    [
      "extension S {\n @available(iOS 18, *) public func f()\n }",
      "@available(iOS 18, *) extension S {\n public func f()\n }", "nothing",
    ],
    ["public var a: Int", "public var a: Int {\n get\n set\n }", "nothing"],
    ["public func f(a: Int = 1)", "public func f(a: Int)", "major"],
    [
      "public func f(a: [Int: Int] = [:], b: Int = 1)", "public func f(a: [Int: Int] = [:], b: Int = 2)",
      "major",
    ],
    ["public func f()", "@available(*, deprecated, message: \"a)\")\npublic func f()", "minor"],
    ["public func f()", "@available(iOS 18, *)\npublic func f()", "major"],
    ["public struct S : Swift.Equatable {}", "public struct S : Swift.Hashable {}", "minor"],
    ["public struct S : Swift.Sendable {}", "public struct S {}", "major"],
    [
      "public struct S : P {\n public func f()\n }",
      "public struct S {}\nextension M.S : P {\n public func f()\n }", "nothing",
    ],
    ["public struct S<T> {}", "public struct S<T> where T : P {}", "major"],
    ["extension S {\n public func f()\n }", "extension S where T : P {\n public func f()\n }", "major"],
    ["public protocol P {}", "public protocol P : Swift.Sendable {}", "major"],
    [
      "public protocol P {\n var a: Int { get }\n }", "public protocol P {\n var a: Int { get set }\n }",
      "major",
    ],
    [
      "public protocol P {\n func f()\n }\nextension P {\n public func f()\n }",
      "public protocol P {\n func f()\n }", "major",
    ],
    ["@_exported import A", "import A", "major"],
    ["@discardableResult\npublic func f() -> Int", "public func f() -> Int", "major"],
    ["public func f()", "@available(iOS, deprecated: 17)\npublic func f()", "minor"],
    [
      "public enum E : Swift.Comparable {\n case a, b\n }",
      "public enum E : Swift.Comparable {\n case b, a\n }", "major",
    ],
    ["public enum E {\n case a, b\n }", "public enum E {\n case b\n case a\n }", "nothing"],
    ["import A\nstruct S {\n public var a: Int\n }", "internal let b: Int", "nothing"],
  ])
  func interfaceChangeIsClassified(change: [String]) {
    let changes = APISurface(module: "M", interface: change[1]).changes(
      since: APISurface(module: "M", interface: change[0]))
    #expect((changes.map(\.bump).max() ?? .nothing).rawValue == change[2], "\(changes)")
  }
}
