import Foundation

/// A scheme, host and port: the unit within which credentials may travel.
struct Origin: Equatable, CustomStringConvertible {
  let isSecure: Bool
  private let host: String
  private let port: Int

  init?(_ url: URL) {
    guard let scheme = url.scheme?.lowercased(), ["http", "https"].contains(scheme), let host = url.host,
      !host.isEmpty
    else { return nil }
    isSecure = scheme == "https"
    self.host = host.lowercased()
    port = url.port ?? (isSecure ? 443 : 80)
  }

  var description: String {
    "\(isSecure ? "https" : "http")://\(host)\(port == (isSecure ? 443 : 80) ? "" : ":\(port)")"
  }
}
