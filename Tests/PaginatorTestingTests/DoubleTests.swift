import PaginatorAsync
import PaginatorTesting
import TestSupport
import Testing

struct DoubleTests {
  @Test func everyDoubleRecordsAndReportsUnexpectedUse() async throws {
    let source = ControlledDataSource(CollectionDataSource(SamplePageItem.items(1...9)))
    let (store, validator, events) = (
      InMemoryPageStore<SamplePageItem>(), StubPageValidator<SamplePageItem>(), PaginatorEventRecorder()
    )
    var config = PaginatorConfig.timeless
    config.analytics = events
    let paginator = SpyPaginator(
      CallbackPaginator(dataSource: source, validator: validator, store: store, config: config))
    _ = try await paginator.fetch(key: "0", pageSize: 3)
    try await paginator.flush()

    let reports = Box<[String]>([])
    let report: @Sendable (String) -> Void = { reports.append($0) }
    source.log.expectNone(otherwise: report)
    store.log.expect(only: { $0.operation != .write }, otherwise: report)
    validator.log.expect(only: { $0.origin == .memory }, otherwise: report)
    events.log.expect(only: { $0.kind != .miss }, otherwise: report)
    paginator.log.expect(only: { $0 == .fetch("0") }, otherwise: report)
    _ = try await paginator.fetch(key: "0", pageSize: 3)
    #expect(reports.value == [])

    validator.answer(.stale, for: "0")
    _ = try await paginator.fetch(key: "0", pageSize: 3)
    try await paginator.flush()
    #expect(
      Set(reports.value.map { $0.prefix { $0 != ":" }.split(separator: " ")[4] }) == [
        "source", "store", "validator", "event", "paginator",
      ])
    #expect(paginator.log.calls == [.fetch("0"), .flush, .fetch("0"), .fetch("0"), .flush])
  }

  @Test func samplesAreAlwaysTheSameAndVaried() {
    #expect(SamplePageItem.items(1...20) == SamplePageItem.items(1...20))
    #expect(Set(SamplePageItem.items(1...20).map(\.title)).count > 15)
  }
}
