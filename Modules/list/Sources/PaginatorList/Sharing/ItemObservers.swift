/// Those who observe single items. Its methods only queue calls, so a hub uses them under its lock.
struct ItemObservers<Item: Sendable, ID: Hashable & Sendable> {
  typealias Observer = @Sendable (Item?) -> Void

  private let jobs = JobQueue()
  private var observers: [ID: [Int: Observer]] = [:]
  private var lastNumber = 0

  /// Gives a number for `remove`.
  mutating func add(_ observer: @escaping Observer, of id: ID, current: Item?) -> Int {
    lastNumber += 1
    observers[id, default: [:]][lastNumber] = observer
    jobs.add([{ observer(current) }])
    return lastNumber
  }

  mutating func remove(_ number: Int, of id: ID) {
    observers[id]?[number] = nil
    if observers[id]?.isEmpty == true { observers[id] = nil }
  }

  func tell(of id: ID, value: @autoclosure () -> Item?) {
    guard let listening = observers[id]?.values else { return }
    jobs.add([{ [item = value()] in for observer in listening { observer(item) } }])
  }
}
