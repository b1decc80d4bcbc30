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

  @Test func slotsAreRightAndFillOnBusyServers() async throws {
    let run = try await ProgramRun("paginator-stress", ["slots", "6"])
    #expect(run.status == 0, "\(run.output)\(run.errors)")
  }

  @Test func actionsReachTheServerAndTheScreensAgree() async throws {
    let run = try await ProgramRun("paginator-stress", ["actions", "4"])
    #expect(run.status == 0, "\(run.output)")
  }

  @Test func accountsOutlastKillsAndLeaveNothingAtLogout() async throws {
    let run = try await ProgramRun("paginator-stress", ["accounts", "3"])
    #expect(run.status == 0, "\(run.output)\(run.errors)")
  }

  @Test func limitsRefuseUnderAMemoryCap() async throws {
    let run = try await ProgramRun("paginator-stress", ["limits"])
    #expect(run.status == 0 && run.output.contains("limits refused"), "\(run.output)\(run.errors)")
  }
}
