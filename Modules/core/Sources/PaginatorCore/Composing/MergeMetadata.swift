import Foundation

/// What a merged page keeps in its metadata, so that a store need not know of it.
enum MergeMetadata {
  fileprivate static let leftOutName = "paginator.leftOut"
  fileprivate static let readAtName = "paginator.readAt"

  fileprivate struct Cause: Codable {
    let code: String
    let reason: String?
    let isTransient: Bool
  }

  static func make(leftOut: [Int: PaginatorError], readAt: Date?) -> [String: String] {
    let causes = leftOut.mapValues {
      Cause(
        code: $0.code.rawValue, reason: $0.reason ?? $0.underlyingError.map { "\($0)" },
        isTransient: $0.isTransient)
    }
    let json = causes.isEmpty ? nil : try? JSONEncoder().encode(causes)
    return [
      leftOutName: json.map { String(decoding: $0, as: UTF8.self) },
      readAtName: readAt.map { "\($0.timeIntervalSinceReferenceDate)" },
    ].compactMapValues { $0 }
  }
}

extension PaginatorPage {
  /// The sources of a ``MergedDataSource`` whose items this page lacks, by their indexes, and why. The errors have
  /// their causes as text, and no `underlyingError`.
  public var leftOutSources: [Int: PaginatorError] {
    guard let json = metadata[MergeMetadata.leftOutName],
      let causes = try? JSONDecoder().decode([Int: MergeMetadata.Cause].self, from: Data(json.utf8))
    else { return [:] }
    return causes.mapValues { cause in
      var error = PaginatorError(PaginatorError.Code(rawValue: cause.code), reason: cause.reason)
      error.isTransient = cause.isTransient
      return error
    }
  }

  /// When the oldest of its items was asked for. That is `requestedAt`, unless the source had it left over
  /// from an earlier call, as a ``MergedDataSource`` may.
  @_spi(Siblings) public var itemsRequestedAt: Date {
    guard let time = metadata[MergeMetadata.readAtName].flatMap(Double.init) else { return requestedAt }
    return min(requestedAt, Date(timeIntervalSinceReferenceDate: time))
  }
}
