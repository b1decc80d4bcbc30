import Foundation
import PaginatorCore

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// The default transport.
///
/// It uses a session delegate throughout. On Linux, cancelling the async API near completion deadlocks, a URL
/// cache can crash, and a task's own delegate is never asked about redirects.
///
/// As of Swift 6.3.1, `URLSession` on Linux also has faults that a library cannot work round:
///
/// | Reply | Fault |
/// |---|---|
/// | Chunked with a trailer field, or `Content-Length: 9223372036854775807` | The process traps |
/// | Both `link:` and `Link:` | One of them is lost |
/// | A huge body, sent faster than it is read | It is refused, but all sessions stall until it ends |
public final class URLSessionPageTransport: HTTPPageTransport {
  /// The transport that sources use by default. It keeps no cookies.
  public static let shared: URLSessionPageTransport = {
    let configuration = URLSessionConfiguration.ephemeral
    configuration.httpCookieStorage = nil
    configuration.httpShouldSetCookies = false
    return URLSessionPageTransport(configuration: configuration)
  }()

  private let session: URLSession
  private let delegate = SessionDelegate()

  /// Creates a transport whose session lasts as long as the process, so make one and share it. The
  /// configuration's URL cache is not used. Its additional headers go to every allowed origin.
  public init(configuration: URLSessionConfiguration) {
    let configuration = configuration.copy() as? URLSessionConfiguration ?? configuration
    configuration.urlCache = nil
    session = URLSession(configuration: configuration, delegate: delegate, delegateQueue: nil)
    // On Linux, a session that is let go while a cancelled task winds down can crash.
    _ = Unmanaged.passRetained(session)
  }

  /// Sends the request.
  public func send(_ request: HTTPPageRequest) async throws -> HTTPPageResponse {
    try Task.checkCancellation()
    var urlRequest = URLRequest(url: request.url)
    urlRequest.httpMethod = request.method
    urlRequest.httpBody = request.body
    for (name, value) in request.headers { urlRequest.setValue(value, forHTTPHeaderField: name) }
    let task = session.dataTask(with: urlRequest)
    task.priority =
      switch request.priority {
      case .low: URLSessionTask.lowPriority
      case .medium: URLSessionTask.defaultPriority
      case .high: URLSessionTask.highPriority
      }
    let (outcomes, continuation) = AsyncThrowingStream<HTTPPageResponse, any Error>.makeStream()
    delegate.expect(task, maxBodyBytes: request.maxBodyBytes) { continuation.yield(with: $0) }
    task.resume()
    for try await response in outcomes { return response }
    // Cancelling is safe only after `resume`, and in turn with the delegate's other work.
    session.delegateQueue.addOperation { [delegate] in delegate.abandon(task, with: CancellationError()) }
    throw CancellationError()
  }
}
