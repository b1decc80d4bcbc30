extension Int {
  /// For sizes that the app or a store reports, which may be anything.
  func addingClamped(_ other: Int) -> Int {
    let (sum, overflows) = addingReportingOverflow(other)
    return !overflows ? sum : other > 0 ? .max : .min
  }
}
