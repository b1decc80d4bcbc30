import PaginatorAsync
import PaginatorTesting
import TestSupport
import Testing

struct DownloadTests {
  let rig = AsyncRig(offsetSource(count: 50))

  @Test func storesThePagesAtLowPriorityWithProgress() async throws {
    let counts = Box<[Int]>([])
    let result = try await rig.paginator.download(PageDownload(pageSize: 10, maxPages: 3)) {
      counts.append($0.itemCount)
    }
    #expect(counts.value == [10, 20, 30])
    #expect(result.resumeKey == "30")
    #expect(rig.store.keys == ["0", "10", "20"])
    #expect(rig.source.requests.allSatisfy { $0.priority == .low && $0.isPrefetch })
  }

  @Test func stopsAtTheDeadlineAndKeepsWhatItHas() async throws {
    var download = PageDownload(pageSize: 10, maxPages: 9)
    download.timeLimit = .seconds(25)
    rig.source.hold("20")
    async let result = rig.paginator.download(download)
    await rig.source.waitForRequests(3)
    rig.clock.advance(by: .seconds(25))
    #expect(try await result.ranOutOfTime)
    #expect(try await result.resumeKey == "20")
    #expect(rig.store.keys == ["0", "10"])
  }

  @Test func stalePagesDoNotCountAsDownloaded() async throws {
    #expect(try await rig.paginator.download(PageDownload(pageSize: 10, maxPages: 9)).resumeKey == nil)
    rig.paginator.invalidate()
    rig.source.fail(with: offline)
    await #expect(throws: PaginatorError.self) {
      try await rig.paginator.download(PageDownload(pageSize: 10, maxPages: 9))
    }
  }
}
