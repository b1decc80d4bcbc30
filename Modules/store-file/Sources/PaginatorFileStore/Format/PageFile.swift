import Foundation

/// The frame of a page file: magic, version, lengths and checksums around a header and a compressed body.
/// docs/store-format.md specifies it.
struct PageFile {
  /// Gives up to `count` bytes from `offset`.
  typealias Source = (_ offset: Int, _ count: Int) throws -> [UInt8]

  static let maxBodyLength = 64 << 20
  private static let maxHeaderLength = 1 << 20
  private static let magic = Array("SWPG".utf8)
  private static let version: UInt32 = 1
  /// The magic, the version, three lengths and the body's checksum.
  private static let prefixLength = 24
  private static let checksumLength = 4
  /// Enough for most headers, which then take one read.
  private static let firstReadLength = 512

  let header: PageHeader
  private let bodyOffset: Int
  private let storedLength: Int
  private let inflatedLength: Int
  private let bodyChecksum: UInt32

  /// Reads and checks all but the body. Gives nil for a newer format.
  init?(length: Int, reading source: Source) throws {
    var framed = try source(0, min(max(length, Self.prefixLength), Self.firstReadLength))
    guard framed.starts(with: Self.magic) else {
      throw FileStoreError("a page file is not in the page format")
    }
    var reader = ByteReader(rest: framed.dropFirst(Self.magic.count))
    let version = try reader.integer(UInt32.self)
    if version > Self.version { return nil }
    let headerLength = try reader.length()
    (storedLength, inflatedLength) = (try reader.length(), try reader.length())
    bodyChecksum = try reader.integer(UInt32.self)
    guard version == Self.version, headerLength <= Self.maxHeaderLength else {
      throw FileStoreError.damaged("its version or header length is impossible")
    }

    bodyOffset = Self.prefixLength + headerLength + Self.checksumLength
    if framed.count < bodyOffset { framed += try source(framed.count, bodyOffset - framed.count) }
    reader = ByteReader(rest: framed[...])
    let covered = try reader.bytes(Self.prefixLength + headerLength)
    guard try reader.integer(UInt32.self) == Zlib.checksum(covered) else {
      throw FileStoreError.damaged("its header fails the checksum")
    }
    guard length - bodyOffset == storedLength else { throw FileStoreError.damaged("it has the wrong length") }
    reader = ByteReader(rest: covered.dropFirst(Self.prefixLength))
    header = try PageHeader(from: &reader)
  }

  func body(reading source: Source) throws -> Data {
    // Deflate adds less than a part in 64 to data that will not compress, and shrinks nothing 1,100-fold.
    guard inflatedLength <= Self.maxBodyLength, storedLength <= Self.maxBodyLength + Self.maxBodyLength / 64
    else {
      throw Self.tooLarge(max(inflatedLength, storedLength))
    }
    let stored = try source(bodyOffset, storedLength)[...]
    guard Zlib.checksum(stored) == bodyChecksum, inflatedLength / 1100 <= storedLength else {
      throw FileStoreError.damaged("its body does not match its header")
    }
    return try Zlib.inflate(stored, length: inflatedLength)
  }

  static func bytes(header: PageHeader, body: Data, level: Int) throws -> [UInt8] {
    guard body.count <= maxBodyLength else { throw tooLarge(body.count) }
    var fields = ByteWriter()
    header.write(to: &fields)
    guard fields.bytes.count <= maxHeaderLength else {
      throw FileStoreError("a page's scope, keys and metadata take more than the limit of 1 MiB")
    }
    let stored = try Zlib.compress(body, level: level)
    var file = ByteWriter(bytes: magic)
    file.write(version)
    for length in [fields.bytes.count, stored.count, body.count] { file.write(length: length) }
    file.write(Zlib.checksum(stored[...]))
    file.bytes += fields.bytes
    file.write(Zlib.checksum(file.bytes[...]))
    return file.bytes + stored
  }

  private static func tooLarge(_ length: Int) -> FileStoreError {
    FileStoreError("a page takes \(length) bytes, and the limit is 64 MiB")
  }
}
