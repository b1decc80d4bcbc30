/// Keeps a large value behind one pointer. Otherwise every type that holds it gets its own code to copy each field,
/// which adds up to much of an app's size. Each change allocates, so it is for values that seldom change.
@_spi(Siblings) @propertyWrapper public indirect enum Boxed<Value> {
  /// The only case.
  case value(Value)

  /// Boxes a value.
  public init(wrappedValue: Value) { self = .value(wrappedValue) }

  /// The value.
  public var wrappedValue: Value {
    get {
      switch self {
      case .value(let value): value
      }
    }
    set { self = .value(newValue) }
  }
}

extension Boxed: Sendable where Value: Sendable {}
