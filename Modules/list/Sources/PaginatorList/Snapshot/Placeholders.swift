/// Where a list's placeholders lie among its items, as runs.
struct Placeholders: Equatable, Sendable {
  struct Run: Sendable {
    /// The index of the item after it.
    let item: Int
    let slots: Range<Int>
    /// The index in the feed of its first row. Hidden and pending rows set that apart from its slot.
    let firstIndex: Int
  }

  enum Content {
    case item(Int)
    case placeholder(index: Int)
  }

  private(set) var runs: [Run] = []
  private(set) var count = 0

  /// Runs are added in order.
  mutating func add(_ indexes: Range<Int>, beforeItem item: Int) {
    guard !indexes.isEmpty else { return }
    runs.append(
      Run(item: item, slots: item + count..<item + count + indexes.count, firstIndex: indexes.lowerBound))
    count += indexes.count
  }

  func content(ofSlot slot: Int) -> Content {
    guard let run = lastRun(where: { $0.slots.lowerBound <= slot }) else { return .item(slot) }
    return run.slots.contains(slot)
      ? .placeholder(index: run.firstIndex + slot - run.slots.lowerBound)
      : .item(run.item + slot - run.slots.upperBound)
  }

  func slot(ofItem item: Int) -> Int {
    lastRun { $0.item <= item }.map { $0.slots.upperBound + item - $0.item } ?? item
  }

  /// Whether they lie in the same slots, which is all that an app sees of them.
  static func == (left: Self, right: Self) -> Bool {
    left.runs.elementsEqual(right.runs) { $0.slots == $1.slots }
  }

  private func lastRun(where isEarly: (Run) -> Bool) -> Run? {
    let end = runs.firstIndex(afterAll: isEarly)
    return end > 0 ? runs[end - 1] : nil
  }
}

extension Array {
  /// The index after the elements that are early, all of which come first. It is a binary search.
  func firstIndex(afterAll isEarly: (Element) -> Bool) -> Int {
    var (low, high) = (0, count)
    while low < high {
      let middle = (low + high) / 2
      if isEarly(self[middle]) { low = middle + 1 } else { high = middle }
    }
    return low
  }
}
