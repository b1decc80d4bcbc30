extension Range<Int> {
  /// This range, moved and if need be cut so that it lies in `0..<limit`.
  func moved(into limit: Int) -> Range<Int> {
    let start = Swift.max(Swift.min(lowerBound, limit - count), 0)
    return start..<Swift.min(start + count, limit)
  }

  func shifted(by distance: Int) -> Range<Int> { lowerBound + distance..<upperBound + distance }

  /// 0 for an index in the range, and 1 for one beside it.
  func distance(to index: Int) -> Int { Swift.max(lowerBound - index, index - upperBound + 1, 0) }

  /// The shortest range that holds both.
  func hull(with other: Self) -> Self {
    Swift.min(lowerBound, other.lowerBound)..<Swift.max(upperBound, other.upperBound)
  }
}
