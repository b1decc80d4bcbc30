/// The callers of a list with placeholders, and what each waits for beside any draft.
struct Errands {
  enum Errand: Equatable {
    /// For rows to show.
    case rows
    case index(Int)
    /// For nothing to be loading.
    case rest
  }

  private var errands: [Int: Errand] = [:]

  subscript(caller: Int) -> Errand? {
    get { errands[caller] }
    set { errands[caller] = newValue }
  }

  /// The indexes that must load for their sake.
  var indexes: [Range<Int>] {
    errands.sorted { $0.key < $1.key }.compactMap {
      if case .index(let index) = $1 { index..<index + 1 } else { nil }
    }
  }

  /// Whether any has asked for a load, and does not just wait for others'.
  var wantsLoad: Bool { errands.values.contains { $0 != .rest } }

  /// The indexes were another feed's.
  mutating func forgetIndexes() { errands = errands.mapValues { $0 == .rest ? .rest : .rows } }

  /// Takes out the callers whose errands are done, in the order in which they came.
  mutating func take(where isDone: (Errand) -> Bool) -> [Int] {
    let done = errands.filter { isDone($1) }.keys.sorted()
    for caller in done { errands[caller] = nil }
    return done
  }
}
