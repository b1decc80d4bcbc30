import PaginatorTesting

extension PaginatorConfig {
  /// Time stands still, so no page goes stale and no call times out.
  static var manualTime: Self {
    var config = Self()
    config.clock = ManualPaginatorClock()
    return config
  }
}
