internal import CPaginatorZlib
import Foundation

/// The three things that the format needs of the system's zlib.
enum Zlib {
  static func checksum(_ bytes: ArraySlice<UInt8>) -> UInt32 {
    bytes.withUnsafeBufferPointer { UInt32(truncatingIfNeeded: crc32(0, $0.baseAddress, uInt($0.count))) }
  }

  static func compress(_ data: Data, level: Int) throws -> [UInt8] {
    var length = compressBound(uLong(data.count))
    var output = [UInt8](repeating: 0, count: Int(length))
    let status = data.withUnsafeBytes { input in
      compress2(
        &output, &length, input.bindMemory(to: UInt8.self).baseAddress, uLong(input.count), Int32(level))
    }
    guard status == Z_OK else { throw FileStoreError("zlib could not compress a page (status \(status))") }
    return Array(output.prefix(Int(length)))
  }

  /// Inflates into exactly `length` bytes, so a stream that claims less than it holds can overrun nothing.
  static func inflate(_ bytes: ArraySlice<UInt8>, length: Int) throws -> Data {
    // A spare byte, since some versions of zlib do not check a stream against an empty buffer.
    var output = Data(count: length + 1)
    var produced = uLong(output.count)
    let status = output.withUnsafeMutableBytes { output in
      bytes.withUnsafeBufferPointer {
        uncompress(output.bindMemory(to: UInt8.self).baseAddress, &produced, $0.baseAddress, uLong($0.count))
      }
    }
    guard status == Z_OK, produced == length else {
      throw FileStoreError.damaged("its body does not inflate to the stated length")
    }
    output.count = length
    return output
  }
}
