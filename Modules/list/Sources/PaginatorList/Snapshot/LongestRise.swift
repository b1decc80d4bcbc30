/// A longest subsequence of `values` in which each is below the next.
func longestRise<Value>(in values: [Value], isBelow: (Value, Value) -> Bool) -> [Value] {
  var ends: [Int] = []
  var predecessors: [Int?] = []
  for (index, value) in values.enumerated() {
    var range = ends.indices
    while !range.isEmpty {
      let middle = (range.lowerBound + range.upperBound) / 2
      range = isBelow(values[ends[middle]], value) ? middle + 1..<range.upperBound : range.lowerBound..<middle
    }
    let length = range.lowerBound
    predecessors.append(length > 0 ? ends[length - 1] : nil)
    if length == ends.count { ends.append(index) } else { ends[length] = index }
  }
  return ends.last.map { sequence(first: $0) { predecessors[$0] }.map { values[$0] }.reversed() } ?? []
}
