/// The hashes of the IDs in a page's pieces, which show that an ID is new without reading them. Hashes keep the
/// app's code from under the lock, and a false match costs only time.
final class PieceIndex: Sendable {
  /// What an index was made for.
  struct Subject: Equatable {
    var layout: PageLayout
    /// The hashes of the head's IDs, which differ if items are identified in another way.
    let head: [Int]
  }

  private let state = Locked<[PageID: (subject: Subject, hashes: Set<Int>)]>([:])

  /// Whether the pieces are known to have none of `hashes`.
  func excludes(_ hashes: [Int], from id: PageID, as subject: Subject) -> Bool {
    state.withLock { $0[id].map { $0.subject == subject && $0.hashes.isDisjoint(with: hashes) } ?? false }
  }

  func start(_ id: PageID, as subject: Subject, with hashes: [Int]) {
    state.withLock { $0[id] = (subject, Set(hashes)) }
  }

  func extend(_ id: PageID, to subject: Subject, with hashes: [Int]) {
    state.withLock { state in
      state[id]?.subject = subject
      state[id]?.hashes.formUnion(hashes)
    }
  }

  /// With nil, forgets every page.
  func forget(_ id: PageID?) {
    state.withLock { if let id { $0[id] = nil } else { $0 = [:] } }
  }
}
