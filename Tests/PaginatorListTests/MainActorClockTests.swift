import PaginatorList
import PaginatorTesting
import TestSupport
import Testing

/// A view model over an async source, as an app would test it.
@MainActor @Suite struct MainActorClockTests {
  @MainActor final class Model {
    let list: PagedListOf<Post>
    var count = 0
    var hasStarted = false
    private var observation: PaginatorExecution?

    init(_ source: some PaginatorDataSource<Post>, clock: ManualPaginatorClock) {
      var config = PaginatorConfig()
      config.clock = clock
      list = PagedList(CallbackPaginator(dataSource: source, config: config), pageSize: 5)
      observation = list.observeOnMainActor { [weak self] in self?.count = $0.items.count }
    }

    func appear() {
      Task {
        await list.start()
        hasStarted = true
      }
    }
  }

  actor API {
    private var failuresLeft = 1

    func posts() async throws -> PageSlice<Post> {
      for _ in 0..<20 { await Task.yield() }
      failuresLeft -= 1
      if failuresLeft >= 0 { throw offline }
      return PageSlice([Post(id: 1), Post(id: 2)], hasMore: false)
    }
  }

  private func slowModel(on clock: ManualPaginatorClock) -> Model {
    let api = API()
    let source = SimulatedDataSource(OffsetDataSource { _, _ in try await api.posts() }, clock: clock)
    source.network.latency = .seconds(2)
    return Model(source, clock: clock)
  }

  @available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
  @Test(arguments: [ManualPaginatorClock.Mode.concurrent, .stepped])
  func advancingWaitsForTheSourceAndTheObserver(mode: ManualPaginatorClock.Mode) async {
    for _ in 0..<50 {
      let clock = ManualPaginatorClock(mode: mode)
      let model = slowModel(on: clock)
      model.list.perform(.start)
      clock.advance(by: .seconds(3))
      #expect(model.count == 0)
      clock.advance(by: .seconds(7))
      #expect(model.count == 2)
      await Task.yield()
    }
  }

  @available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
  @Test(arguments: [ManualPaginatorClock.Mode.concurrent, .stepped])
  func runningLetsTheModelsOwnTasksGoOn(mode: ManualPaginatorClock.Mode) async {
    for _ in 0..<10 {
      let clock = ManualPaginatorClock(mode: mode)
      let model = slowModel(on: clock)
      model.appear()
      await clock.run()
      #expect(model.list.snapshot.refresh.isLoading)
      await clock.run(for: .seconds(10))
      #expect(model.hasStarted)
      #expect(model.count == 2)
    }
  }

  @available(iOS 18, macOS 15, tvOS 18, watchOS 11, visionOS 2, *)
  @Test func sourceThatWaitsForTheTestCountsAsIdle() {
    let (clock, gate) = (ManualPaginatorClock(), AsyncStream<Void>.makeStream())
    let source = OffsetDataSource { _, _ in
      for await _ in gate.stream {}
      return PageSlice([Post(id: 1)], hasMore: false)
    }
    let model = Model(source, clock: clock)
    model.list.perform(.start)
    clock.settle()
    #expect(model.count == 0)
    gate.continuation.finish()
    clock.settle()
    #expect(model.count == 1)
  }
}
