import PaginatorAsync

/// The merged sources that some of a timeline's pages lack.
struct LeftOutSources {
  /// For each source, the cause that the earliest of those pages gives.
  private(set) var all: [Int: PaginatorError] = [:]
  private var byPage: [Int: [Int: PaginatorError]] = [:]

  subscript(page page: Int) -> [Int: PaginatorError] {
    get { byPage[page] ?? [:] }
    set {
      guard !newValue.isEmpty || byPage[page] != nil else { return }
      byPage[page] = newValue.isEmpty ? nil : newValue
      all = byPage.sorted { $0.key < $1.key }.reduce(into: [:]) { $0.merge($1.value) { first, _ in first } }
    }
  }
}
