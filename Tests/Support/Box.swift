import Foundation

/// A value that listeners on any thread can change. `Sendable` is guarded by `lock`.
package final class Box<Value>: @unchecked Sendable {
  private let lock = NSRecursiveLock()
  private var stored: Value

  package init(_ value: Value) { stored = value }

  package var value: Value {
    get { lock.withLock { stored } }
    set { lock.withLock { stored = newValue } }
  }

  @discardableResult
  package func update<Output>(_ body: (inout Value) -> Output) -> Output { lock.withLock { body(&stored) } }

  package func append<Element>(_ element: Element) where Value == [Element] { update { $0.append(element) } }
}
