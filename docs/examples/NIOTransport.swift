// A transport for Linux, without the faults of `URLSession` there. It was run against AsyncHTTPClient 1.33.1.
// This project has no outside packages, so it does not compile this file.

import AsyncHTTPClient
import Foundation
import NIOCore
import NIOSSL
import PaginatorHTTP

struct NIOTransport: HTTPPageTransport {
  // HTTPClient.shared follows redirects.
  static let client = HTTPClient(
    configuration: .init(redirectConfiguration: .disallow, decompression: .enabled(limit: .none)))

  func send(_ request: HTTPPageRequest) async throws -> HTTPPageResponse {
    var outgoing = HTTPClientRequest(url: request.url.absoluteString)
    outgoing.method = .init(rawValue: request.method)
    outgoing.headers = .init(Array(request.headers))
    outgoing.body = request.body.map { .bytes($0) }
    do {
      let reply = try await Self.client.execute(outgoing, deadline: .distantFuture)
      let body = try await reply.body.collect(upTo: request.maxBodyBytes)
      let headers = Dictionary(reply.headers.map { ($0.lowercased(), $1) }) { $0 + ", " + $1 }
      return .init(status: Int(reply.status.code), headers: headers, body: Data(body.readableBytesView))
    } catch is NIOTooManyBytesError {
      throw PaginatorError(.badReply, reason: "the body is over \(request.maxBodyBytes) bytes")
    } catch {
      try Task.checkCancellation()
      let isBadCertificate = error is NIOSSLExtraError || "\(error)".contains("CERTIFICATE_VERIFY_FAILED")
      // A URLError of the connection is what gets a request retried.
      throw isBadCertificate ? error : URLError(.networkConnectionLost)
    }
  }
}
