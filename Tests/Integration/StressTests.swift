import TestSupport
import Testing

/// A few seeds of each model. `scripts/test` runs more.
struct StressTests {
  @Test func wholeStackKeepsItsInvariants() async throws {
    let run = try await ProgramRun("paginator-stress", ["simulate", "50"])
    #expect(run.status == 0 && run.output.hasPrefix("50 seeds"), "\(run.output)\(run.errors)")
  }

  @Test func listKeepsItsRowsAndItsReaderOnBusyServers() async throws {
    let run = try await ProgramRun("paginator-stress", ["list", "20"])
    #expect(run.status == 0, "\(run.output)\(run.errors)")
  }

  /// Faults that are too rare for the first seeds to meet.
  @Test(arguments: [
    ("list", 649), ("list", 696), ("list", 1266), ("list", 2548), ("list", 4381), ("list", 5126),
    ("list", 13414),
    ("list", 15722), ("list", 24325), ("list", 34743), ("slots", 101), ("slots", 477), ("slots", 610),
    ("slots", 4140),
    ("slots", 6446),
  ])
  func seedThatOnceFailedPasses(model: String, seed: Int) async throws {
    let run = try await ProgramRun("paginator-stress", [model, "1", "\(seed)"])
    #expect(run.status == 0, "\(run.output)\(run.errors)")
  }

  @Test func slotsAreRightAndFillOnBusyServers() async throws {
    let run = try await ProgramRun("paginator-stress", ["slots", "6"])
    #expect(run.status == 0, "\(run.output)\(run.errors)")
  }

  @Test func limitsRefuseUnderAMemoryCap() async throws {
    let run = try await ProgramRun("paginator-stress", ["limits"])
    #expect(run.status == 0 && run.output.contains("limits refused"), "\(run.output)\(run.errors)")
  }
}
