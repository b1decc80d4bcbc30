#if canImport(Combine)
  import Combine
  import PaginatorCombine
  import PaginatorTesting
  import TestSupport
  import Testing

  struct PublisherTests {
    /// Records keys and the ending, and demands only what the test says.
    final class Probe: Subscriber {
      var seen: [String] = []
      var subscription: (any Subscription)?

      init(_ publisher: AnyPublisher<PaginatorPage<Int>, PaginatorError>) { publisher.subscribe(self) }

      func receive(subscription: any Subscription) { self.subscription = subscription }

      func receive(_ page: PaginatorPage<Int>) -> Subscribers.Demand {
        seen.append(page.key)
        return .none
      }

      func receive(completion: Subscribers.Completion<PaginatorError>) {
        if case .failure(let error) = completion {
          seen.append(error.code.rawValue)
        } else {
          seen.append("finished")
        }
      }
    }

    let clock = ManualPaginatorClock(mode: .stepped)
    let source = ControlledDataSource(offsetSource(count: 50))

    func paginator(_ source: some PaginatorDataSource<Int>) -> CallbackPaginator<Int> {
      var config = PaginatorConfig()
      config.clock = clock
      return CallbackPaginator(dataSource: source, config: config)
    }

    @discardableResult
    func demand(_ demand: Subscribers.Demand, _ probe: Probe) -> [String] {
      probe.subscription?.request(demand)
      clock.settle()
      return probe.seen
    }

    @Test func fetchIsColdAndGivesOnePageOrItsError() {
      let probe = Probe(paginator(source).fetchPublisher(key: "0", pageSize: 10))
      clock.settle()
      #expect(source.requestedKeys == [])
      #expect(demand(.unlimited, probe) == ["0", "finished"])
      #expect(
        demand(.max(1), Probe(paginator(source).fetchPublisher(key: "x", pageSize: 10))) == ["invalidKey"])
    }

    @Test func walkHonoursDemand() {
      let probe = Probe(paginator(source).pagesPublisher(pageSize: 10))
      #expect(demand(.max(2), probe) == ["0", "10"] && source.requestedKeys.count == 2)
      #expect(demand(.unlimited, probe).suffix(2) == ["40", "finished"])
    }

    @Test func aroundKeepsItsPagesForASlowSubscriberAndFailsLast() {
      source.fail("30", with: Broken())
      let probe = Probe(
        paginator(source).fetchAroundPublisher(PaginatorAroundRequest(key: "20", pageSize: 10)))
      #expect(demand(.max(1), probe) == ["20"])
      #expect(demand(.max(1), probe) == ["20", "10", "sourceFailed"])
    }

    @Test(arguments: 0..<3) func cancellationReachesTheSource(kind: Int) {
      let paginator = paginator(source)
      let publishers = [
        paginator.fetchPublisher(key: "0", pageSize: 10), paginator.pagesPublisher(pageSize: 10),
        paginator.fetchAroundPublisher(PaginatorAroundRequest(key: "0", pageSize: 10)),
      ]
      source.hold()
      let probe = Probe(publishers[kind])
      demand(.unlimited, probe)
      probe.subscription?.cancel()
      #expect(demand(.unlimited, probe) == [] && source.cancelledKeys == ["0"])
    }

    @Test func publisherSourceConforms() async {
      let source = PublisherDataSource<Int>(firstKey: "0") { request in
        Future<PaginatorPage<Int>, any Error> { promise in
          nonisolated(unsafe) let promise = promise
          _ = offsetSource(count: 11).fetch(request) { promise($0) }
        }
      }
      var checks = PaginatorConformance()
      checks.clock = clock
      #expect(await checks.problems(in: source, id: \.self, expected: Array(0..<11)) == [])
    }

    @Test func publisherCanBeASource() {
      let cancellations = Box(0)
      let paginator = paginator(
        PublisherDataSource<Int>(firstKey: "0") { request in
          Empty<PaginatorPage<Int>, Broken>(completeImmediately: request.key == "empty")
            .prepend(request.key == "0" ? [PaginatorPage(content: [1], key: "0")] : [])
            .handleEvents(receiveCancel: { if request.key == "never" { cancellations.value += 1 } })
        })
      let probes = ["0", "empty", "never"].map { Probe(paginator.fetchPublisher(key: $0, pageSize: 1)) }
      #expect(probes.map { demand(.unlimited, $0) } == [["0", "finished"], ["invalidPage"], []])
      probes[2].subscription?.cancel()
      #expect(cancellations.value == 1)
    }
  }
#endif
