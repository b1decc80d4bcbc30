// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

// The declarations of SwiftUI that the manual's samples use, so that those can be type-checked on Linux.
// Nothing here draws or runs.

@MainActor @preconcurrency public protocol View {
  associatedtype Body: View
  @ViewBuilder var body: Body { get }
}

extension Never: View {
  public var body: Never { return fatalError() }
}

/// A view that has no body of its own.
public protocol Primitive: View where Body == Never {}

extension Primitive {
  public var body: Never { return fatalError() }
}

/// It checks that each part is a view, and keeps none of them.
@MainActor @resultBuilder public enum ViewBuilder {
  public static func buildExpression(_ content: some View) -> EmptyView { EmptyView() }
  public static func buildBlock(_ parts: EmptyView...) -> EmptyView { EmptyView() }
  public static func buildOptional(_ part: EmptyView?) -> EmptyView { EmptyView() }
  public static func buildEither(first: EmptyView) -> EmptyView { first }
  public static func buildEither(second: EmptyView) -> EmptyView { second }
}

public struct EmptyView: Primitive {
  public init() {}
}

public struct ProgressView: Primitive {
  public init() {}
}

public struct Text: Primitive {
  public init(_ text: String) {}
}

public struct Button: Primitive {
  public init(_ title: String, action: @escaping @MainActor () -> Void) {}
}

public struct ContentUnavailableView: Primitive {
  public init(_ title: String, systemImage: String) {}
}

public struct VStack<Content: View>: Primitive {
  public init(@ViewBuilder content: () -> Content) {}
}

public struct List<Content: View>: Primitive {
  public init(@ViewBuilder content: () -> Content) {}
}

public struct ForEach<Data: RandomAccessCollection, Content: View>: Primitive
where Data.Element: Identifiable {
  public init(_ data: Data, @ViewBuilder content: @escaping (Data.Element) -> Content) {}
}

public struct ScrollViewReader<Content: View>: Primitive {
  public init(@ViewBuilder content: @escaping (ScrollViewProxy) -> Content) {}
}

public struct ScrollViewProxy {
  public func scrollTo(_ id: some Hashable, anchor: UnitPoint? = nil) {}
}

@propertyWrapper public struct State<Value> {
  public var wrappedValue: Value {
    get { fatalError() }
    nonmutating set {}
  }

  public init(wrappedValue: Value) {}
}

public enum UnitPoint { case top, bottom }

public enum VerticalEdge { case top, bottom }

public enum ButtonStyle { case borderless }

extension View {
  public func onAppear(perform action: (() -> Void)? = nil) -> some View { self }
  public func onDisappear(perform action: (() -> Void)? = nil) -> some View { self }
  public func onChange(of value: some Equatable, initial: Bool = false, _ action: @escaping () -> Void)
    -> some View
  { self }
  public func overlay(@ViewBuilder content: () -> some View) -> some View { self }
  public func safeAreaInset(edge: VerticalEdge, @ViewBuilder content: () -> some View) -> some View { self }
  public func buttonStyle(_ style: ButtonStyle) -> some View { self }
  public func task(@_inheritActorContext _ action: @escaping @Sendable () async -> Void) -> some View { self }
  public func refreshable(@_inheritActorContext action: @escaping @Sendable () async -> Void) -> some View {
    self
  }
}
