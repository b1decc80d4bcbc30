/// What the lists of one account know of its reader and its network, so that a short visit need not learn it
/// all again. It is guarded by their lock.
final class ReadingHabit {
  /// Over how many rows speed is averaged.
  private static let memory = 20.0

  /// In rows a second. It is averaged over rows and not over time, so flings count for much and pauses for
  /// nothing.
  private(set) var speed = 0.0
  /// The latency that the list which last had a reply expects, in seconds.
  var latency = 0.0

  func noteMove(by rowCount: Int, at speed: Double) {
    self.speed += (speed - self.speed) * min(Double(rowCount) / Self.memory, 1)
  }
}
