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
    ("list", 6493), ("list", 20676), ("list", 26140), ("list", 34415), ("slots", 101), ("slots", 166),
    ("slots", 388), ("slots", 519), ("slots", 944), ("slots", 4284),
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
