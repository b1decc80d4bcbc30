import Foundation

extension Duration {
  /// Such as "12.3 ms".
  var inMilliseconds: String { String(format: "%.1f ms", self / .milliseconds(1)) }
}
