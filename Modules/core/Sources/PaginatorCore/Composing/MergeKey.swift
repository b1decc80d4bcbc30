import Foundation

/// The key of a merged page: where each source stands. docs/store-format.md specifies its text.
struct MergeKey: Sendable, CustomStringConvertible {
  /// A place among one source's rows. The prints find it again when rows have come or gone.
  struct Place: Sendable {
    var key: String
    /// How many rows of that key's page lie before the place.
    var index = 0
    /// The last few rows before it, in order, and the one after it.
    var passed: [RowPrint] = []
    var next: RowPrint?
  }

  /// The size of the sources' pages, on which their keys may depend.
  let pageSize: Int
  /// Nil for a source that has been left out.
  let places: [Place?]

  var description: String {
    let fields = places.map { place in
      place.map {
        let key = $0.key.addingPercentEncoding(withAllowedCharacters: Self.plainCharacters) ?? ""
        let passed = $0.passed.map(\.description).joined(separator: ".")
        return "\($0.index),\(passed),\($0.next?.description ?? ""),\(key)"
      } ?? ""
    }
    return (["m1", "\(pageSize)"] + fields).joined(separator: ";")
  }

  private static let plainCharacters = CharacterSet(charactersIn: " "..."~").subtracting([";", "%"])
}

extension MergeKey {
  init?(_ text: String) {
    let fields = text.split(separator: ";", omittingEmptySubsequences: false)
    guard fields.count >= 2, fields[0] == "m1", let pageSize = Int(position: fields[1]),
      (1...10_000).contains(pageSize)
    else { return nil }
    let places = fields.dropFirst(2).map(Place.init)
    guard zip(fields.dropFirst(2), places).allSatisfy({ $0.isEmpty || $1 != nil }) else { return nil }
    self.init(pageSize: pageSize, places: places)
  }
}

extension MergeKey.Place {
  fileprivate init?(_ text: Substring) {
    let fields = text.split(separator: ",", maxSplits: 3, omittingEmptySubsequences: false)
    guard fields.count == 4, let index = Int(position: fields[0]), let key = fields[3].removingPercentEncoding
    else { return nil }
    let passed = fields[1].split(separator: ".").compactMap { RowPrint(String($0)) }
    self.init(key: key, index: index, passed: passed, next: RowPrint(String(fields[2])))
  }
}
