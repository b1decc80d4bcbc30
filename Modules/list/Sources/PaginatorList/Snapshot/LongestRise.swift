/// A longest subsequence of `values` in which each is below the next.
func longestRise<Value>(in values: [Value], isBelow: (Value, Value) -> Bool) -> [Value] {
  var ends: [Int] = []
  var predecessors: [Int?] = []
  for (index, value) in values.enumerated() {
    let length = firstIndex(below: ends.count) { !isBelow(values[ends[$0]], value) }
    predecessors.append(length > 0 ? ends[length - 1] : nil)
    if length == ends.count { ends.append(index) } else { ends[length] = index }
  }
  return ends.last.map { sequence(first: $0) { predecessors[$0] }.map { values[$0] }.reversed() } ?? []
}
