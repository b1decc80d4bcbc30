/// An amount of storage, in the measures of both limits.
struct Footprint {
  /// The lengths of files.
  var length: Int64 = 0
  /// The bytes in the blocks of files and folders.
  var disk: Int64 = 0

  func exceeds(_ limit: Self) -> Bool { length > limit.length || disk > limit.disk }

  static func += (total: inout Self, part: Self) {
    total = Self(length: total.length &+ part.length, disk: total.disk &+ part.disk)
  }

  static func -= (total: inout Self, part: Self) {
    total = Self(length: total.length &- part.length, disk: total.disk &- part.disk)
  }
}
