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
    ("slots", 6446), ("list", 40216), ("list", 40802), ("list", 41357), ("list", 42710), ("list", 48684),
    ("list", 49666), ("list", 50928), ("list", 60046), ("list", 61548), ("list", 61562), ("list", 62088),
    ("list", 64171), ("list", 73348), ("list", 76332), ("list", 80944), ("list", 82104), ("list", 100621),
    ("list", 109561), ("list", 110158), ("list", 119333), ("list", 120004), ("list", 124646),
    ("list", 125796), ("list", 131261), ("list", 132013), ("list", 123955), ("list", 144866),
    ("list", 145104), ("list", 147290), ("list", 165878), ("list", 190740), ("list", 192299),
    ("list", 188988), ("list", 196132), ("slots", 10538), ("slots", 11732),
    ("slots", 12574), ("slots", 14182), ("slots", 16035), ("slots", 17183), ("slots", 17692),
    ("slots", 17732),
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
