import Foundation

/// JSON with sorted keys, so that a value reads the same each time, and the same by itself as inside another.
@_spi(Siblings) public func sortedJSON(of value: some Encodable) throws -> Data {
  let encoder = JSONEncoder()
  encoder.outputFormatting = .sortedKeys
  return try encoder.encode(value)
}
