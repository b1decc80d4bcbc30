// Compiled by scripts/fuzz together with the file store's format.

import Foundation

@_cdecl("LLVMFuzzerTestOneInput")
func fuzz(_ start: UnsafePointer<UInt8>, _ count: Int) -> CInt {
  let input = Array(UnsafeBufferPointer(start: start, count: count))
  // With its lengths and checksums mended, a changed file gets past them to the parsers behind.
  for bytes in [input, mended(input)] {
    guard let (header, body) = try? parse(bytes) else { continue }
    guard let written = try? PageFile.bytes(header: header, body: body, level: 1),
      let again = try? parse(written)
    else {
      fatalError("a page that was read cannot be written and read again")
    }
    precondition(
      again.body == body && again.header.identity == header.identity
        && again.header.values.metadata == header.values.metadata)
  }
  return 0
}

private func parse(_ bytes: [UInt8]) throws -> (header: PageHeader, body: Data)? {
  let source: PageFile.Source = { Array(bytes.dropFirst($0).prefix($1)) }
  return try PageFile(length: bytes.count, reading: source).map { ($0.header, try $0.body(reading: source)) }
}

private func mended(_ bytes: [UInt8]) -> [UInt8] {
  var reader = ByteReader(rest: bytes.dropFirst(8))
  guard let headerLength = try? reader.length(), bytes.count >= 28 + headerLength else { return [] }
  let body = bytes[(28 + headerLength)...]
  var file = ByteWriter(bytes: Array(bytes[..<12]))
  file.write(length: body.count)
  file.bytes += bytes[16..<20]
  file.write(Zlib.checksum(body))
  file.bytes += bytes[24..<24 + headerLength]
  file.write(Zlib.checksum(file.bytes[...]))
  return file.bytes + body
}
