import PaginatorCore

/// The running counts for one name.
final class Tally {
  private static let maxErrorCodes = 100
  private static let maxUnusedPages = 1000

  /// The metrics' lock rules out overlapping access, so the runtime need not check for it on every hit.
  @exclusivity(unchecked) private var counts = PaginatorMetricsReport()
  private var latencies = LatencyHistogram()
  /// Prefetched pages that nobody has used yet, in two generations so that the oldest can be forgotten.
  private var unused: (recent: Set<PageID>, older: Set<PageID>) = ([], [])

  init() {}

  init(merging tallies: some Sequence<Tally>) {
    for tally in tallies {
      counts.add(tally.counts)
      latencies.add(tally.latencies)
    }
  }

  var report: PaginatorMetricsReport {
    var report = counts
    report.latency = latencies.percentiles
    return report
  }

  @inline(__always)
  func count(_ event: PaginatorEvent) {
    guard event.kind == .hit else { return countRarer(event) }
    if event.tier == .memory { counts.memoryHits += 1 } else { counts.storeHits += 1 }
    if counts.unusedPrefetches > 0, !event.isPrefetch { noteUse(of: event.page) }
  }

  @inline(never)
  private func countRarer(_ event: PaginatorEvent) {
    switch event.kind {
    case .use: noteUse(of: event.page)
    case .miss: counts.misses += 1
    case .join: counts.joins += 1
    case .request: counts.requests += 1
    case .response:
      if let duration = event.duration { latencies.add(duration / .seconds(1)) }
      if event.isPrefetch, let page = event.page { notePrefetch(of: page) }
    case .retry: counts.retries += 1
    case .failure:
      let code = event.error?.code.rawValue ?? "unknown"
      counts.failures[
        counts.failures[code] != nil || counts.failures.count < Self.maxErrorCodes ? code : "other",
        default: 0] += 1
    case .staleServed: counts.stalePagesServed += 1
    case .cancellation: counts.cancellations += 1
    case .eviction: counts.evictions[event.evictionReason?.description ?? "unknown", default: 0] += 1
    case .storeFailure: counts.storeFailures += 1
    case .writeDropped: counts.droppedWrites += 1
    default: break
    }
  }

  private func notePrefetch(of page: PageID) {
    counts.prefetches += 1
    counts.unusedPrefetches += 1
    if unused.recent.count >= Self.maxUnusedPages { unused = ([], unused.recent) }
    unused.older.remove(page)
    unused.recent.insert(page)
  }

  private func noteUse(of page: PageID?) {
    if let page, unused.recent.remove(page) ?? unused.older.remove(page) != nil {
      counts.unusedPrefetches -= 1
    }
  }
}
