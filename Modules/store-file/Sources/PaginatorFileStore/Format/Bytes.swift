import Foundation

/// Writes the format's fields: little-endian integers, and text as a length and UTF-8.
struct ByteWriter {
  var bytes: [UInt8] = []

  mutating func write(_ value: some FixedWidthInteger) {
    withUnsafeBytes(of: value.littleEndian) { bytes += $0 }
  }

  mutating func write(length: Int) { write(UInt32(clamping: length)) }

  mutating func write(_ date: Date) { write(date.timeIntervalSinceReferenceDate.bitPattern) }

  mutating func write(_ text: String) {
    write(length: text.utf8.count)
    bytes += text.utf8
  }

  /// One byte that says whether the value follows.
  mutating func write<Value>(optional value: Value?, _ body: (inout Self, Value) -> Void) {
    write(UInt8(value == nil ? 0 : 1))
    if let value { body(&self, value) }
  }
}

/// Reads what a ``ByteWriter`` wrote, and throws where the bytes run out.
struct ByteReader {
  var rest: ArraySlice<UInt8>

  mutating func bytes(_ count: Int) throws -> ArraySlice<UInt8> {
    guard count <= rest.count else { throw FileStoreError.damaged("it is cut short") }
    defer { rest = rest.dropFirst(count) }
    return rest.prefix(count)
  }

  mutating func integer<Value: FixedWidthInteger>(_ type: Value.Type) throws -> Value {
    var value = Value.zero
    try bytes(MemoryLayout<Value>.size).withUnsafeBytes { source in
      withUnsafeMutableBytes(of: &value) { $0.copyMemory(from: source) }
    }
    return Value(littleEndian: value)
  }

  mutating func length() throws -> Int { Int(clamping: try integer(UInt32.self)) }

  mutating func number() throws -> Int { Int(clamping: try integer(Int64.self)) }

  mutating func date() throws -> Date {
    Date(timeIntervalSinceReferenceDate: Double(bitPattern: try integer(UInt64.self)))
  }

  mutating func text() throws -> String { String(decoding: try bytes(length()), as: UTF8.self) }

  mutating func optional<Value>(_ body: (inout Self) throws -> Value) throws -> Value? {
    try integer(UInt8.self) == 0 ? nil : body(&self)
  }

  /// A count and that many values. Nothing is reserved, since the count may be a lie.
  mutating func list<Value>(_ body: (inout Self) throws -> Value) throws -> [Value] {
    var values: [Value] = []
    for _ in 0..<(try length()) { values.append(try body(&self)) }
    return values
  }
}
