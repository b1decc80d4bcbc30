/// Values that stand between a snapshot's rows, at most one in each place: separators, or the beginnings of sections.
struct Markers<Value: Sendable>: Sendable {
  /// The markers that an update has taken out, and those that it has put in, by their numbers.
  struct Update {
    var removed: [(number: Int, place: Int, value: Value)] = []
    var added: [Int] = []
    /// Where all of those lie, among the old markers and the new.
    var old = 0..<0
    var new = 0..<0
  }

  /// For each marker, the index of the row after it.
  private(set) var places: [Int] = []
  var values: [Value] = []

  var count: Int { places.count }

  /// Asks `marker` anew for every place in a stretch or beside it, and keeps the others.
  mutating func update(along stretches: [RowShift.Stretch], marker: (_ place: Int) -> Value?) -> Update {
    guard let first = stretches.first else { return Update() }
    var update = Update()
    let start = places.count(below: first.old.lowerBound)
    var (number, growth) = (start, 0)
    var (newPlaces, newValues): ([Int], [Value]) = ([], [])
    for stretch in stretches {
      while number < count, places[number] <= stretch.old.upperBound {
        if places[number] < stretch.old.lowerBound {
          newPlaces.append(places[number] + growth)
          newValues.append(values[number])
        } else {
          update.removed.append((number, places[number], values[number]))
        }
        number += 1
      }
      for place in stretch.new.lowerBound...stretch.new.upperBound {
        guard let value = marker(place) else { continue }
        update.added.append(start + newPlaces.count)
        newPlaces.append(place)
        newValues.append(value)
      }
      growth = stretch.new.upperBound - stretch.old.upperBound
    }
    if growth != 0 { for later in number..<count { places[later] += growth } }
    (update.old, update.new) = (start..<number, start..<start + newPlaces.count)
    places.replaceSubrange(update.old, with: newPlaces)
    values.replaceSubrange(update.old, with: newValues)
    return update
  }
}
