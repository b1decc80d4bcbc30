import Foundation
import PaginatorTesting
import TestSupport
import Testing

struct ListenerTests {
  @Test func listenerIsNeverInlineAndACancellationBeforeItsTurnWins() {
    let rig = Rig()
    rig.fetch("a")
    let codes = Box<[PaginatorError.Code?]>([])
    rig.paginator.fetch(key: "a", pageSize: 10) { codes.append($0.error?.code) }
    rig.paginator.fetch(key: "a", pageSize: 0) { codes.append($0.error?.code) }
    rig.paginator.fetch(key: "a", pageSize: 10) { codes.append($0.error?.code) }.cancel()
    #expect(codes.value == [])
    rig.clock.settle()
    #expect(codes.value == [nil, .invalidPageSize, .cancelled])
  }

  @Test func listenersRunInOrderOnAConcurrentQueue() {
    let queue = DispatchQueue(label: "listeners", attributes: .concurrent)
    let marker = DispatchSpecificKey<Bool>()
    queue.setSpecific(key: marker, value: true)
    let rig = Rig(countingSource(), clock: ManualPaginatorClock()) { $0.dispatchQueue = queue }
    rig.fetch("a")
    let order = Box<[Int]>([])
    for number in 0..<2000 {
      rig.paginator.fetch(key: "a", pageSize: 10) { _ in
        if DispatchQueue.getSpecific(key: marker) == true { order.append(number) }
      }
    }
    rig.clock.settle()
    #expect(order.value == Array(0..<2000))
  }

  @MainActor @Test func mainActorListenerRunsThere() async {
    let paginator = CallbackPaginator(dataSource: countingSource(), config: .timeless)
    let content = await withCheckedContinuation { continuation in
      paginator.fetchOnMainActor(
        PaginatorFetchRequest(key: "a", pageSize: 1),
        listener: { result in
          MainActor.assertIsolated()
          continuation.resume(returning: try? result.get().content)
        })
    }
    #expect(content == [1])
  }

  @Test func sourceThatCompletesTwiceHarmsNothing() {
    struct Stutterer: PaginatorDataSource {
      let firstKey = "a"
      func fetch(
        _ request: PageRequest<Int>,
        completion: @escaping @Sendable (Result<PaginatorPage<Int>, any Error>) -> Void
      ) -> PaginatorExecution {
        for number in 1...2 { completion(.success(PaginatorPage(content: [number], key: request.key))) }
        return PaginatorExecution { completion(.failure(Broken())) }
      }
    }
    let clock = ManualPaginatorClock(mode: .stepped)
    var config = PaginatorConfig()
    config.clock = clock
    let paginator = CallbackPaginator(dataSource: Stutterer(), config: config)
    let contents = Box<[[Int]?]>([])
    paginator.fetch(key: "a", pageSize: 1) { contents.append(try? $0.get().content) }
    clock.settle()
    #expect(contents.value == [[1]])
    #expect(paginator.cachedPage(key: "a", pageSize: 1)?.content == [1])
  }

  /// Each piece of the app's code calls back in, which would deadlock under a lock.
  @Test func appCodeRunsUnderNoLock() {
    final class Item: Sendable {
      let onDeinit: @Sendable () -> Void
      init(_ onDeinit: @escaping @Sendable () -> Void) { self.onDeinit = onDeinit }
      deinit { onDeinit() }
    }
    let paginator = Box<CallbackPaginator<Item>?>(nil)
    let callers = Box<Set<String>>([])
    @Sendable func callBack(_ caller: String) {
      _ = paginator.value?.state(key: "other", pageSize: 1)
      paginator.value?.flush { _ in }
      callers.update { $0.insert(caller) }
    }
    @Sendable func calling<Value>(_ caller: String, _ value: Value) -> Value {
      callBack(caller)
      return value
    }
    let rig = Rig(
      InlineSource { calling("source", PaginatorPage(content: [Item { callBack("deinit") }], key: $0.key)) },
      store: InMemoryPageStore(), validator: .custom { _, _ in calling("validator", .valid) },
      configure: { $0.inMemoryEvictionStrategy = .custom(maxPages: 1) { _, _ in calling("order", true) } },
      memoryCost: { _ in calling("cost", 1) })
    paginator.value = rig.paginator
    let observation = rig.paginator.observe { _ in callBack("observer") }
    defer { observation.cancel() }
    for key in ["a", "b"] { rig.fetch(key) }
    rig.clock.settle()
    rig.store.pages = [:]
    rig.paginator.clear()
    #expect(callers.value == ["source", "deinit", "validator", "cost", "order", "observer"])
    paginator.value = nil
  }

  @Test func requestAndWriteOutliveTheirPaginatorAndThenLetGo() {
    let clock = ManualPaginatorClock(mode: .stepped)
    let store = InMemoryPageStore<Int>()
    let content = Box<[Int]?>(nil)
    weak var source: ControlledDataSource<Int>?
    do {
      let rig = Rig(offsetSource(count: 1), store: store, clock: clock)
      source = rig.source
      rig.source.hold()
      rig.paginator.fetch(key: "0", pageSize: 1) { content.value = try? $0.get().content }
    }
    clock.settle()
    source?.release()
    clock.settle()
    #expect(content.value == [0])
    #expect(store.keys == ["0"])
    #expect(source == nil)
  }

  @MainActor @Test func cancellationOnTheMainActorOvertakesAPageOnItsWay() async {
    let rig = Rig()
    let result = await withCheckedContinuation { continuation in
      let request = PaginatorFetchRequest(key: "a", pageSize: 10)
      let execution = rig.paginator.fetchOnMainActor(
        request, listener: { continuation.resume(returning: $0) })
      rig.clock.settle()
      execution.cancel()
    }
    #expect(result.error?.code == .cancelled)
  }

  @Test func listenerDoesNotStartWhileAnotherIsRunning() {
    let rig = Rig()
    let ended = Box<[String]>([])
    rig.paginator.fetch(key: "a", pageSize: 10) { _ in
      rig.paginator.fetch(key: "a", pageSize: 10) { _ in ended.append("second") }
      // Stands in for a concurrent queue's other threads.
      rig.clock.settle()
      ended.append("first")
    }
    rig.clock.settle()
    #expect(ended.value == ["first", "second"])
  }
}
