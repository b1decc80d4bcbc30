import Foundation
import PaginatorAccount
import TestSupport

/// A server that takes each key once, and answers when the model says.
final class SocialServer: Sendable {
  struct Call {
    let deed: Deed
    let key: UUID
    let answer: AsyncThrowingStream<Story?, any Error>.Continuation
  }

  let world = Box(SocialWorld())
  let isOffline = Box(false)
  /// The call of a handler that the model has yet to take up.
  let calls = Box<[Call]>([])
  /// For each key that it has taken, the story concerned.
  let taken = Box<[UUID: Int?]>([:])

  func call(_ deed: Deed, key: UUID) async throws -> Story? {
    let (answers, continuation) = AsyncThrowingStream<Story?, any Error>.makeStream()
    calls.append(Call(deed: deed, key: key, answer: continuation))
    for try await story in answers { return story }
    throw CancellationError()
  }

  /// It reads the rows at once, and answers later.
  func source<Item: Identifiable<Int>>(
    on clock: MortalClock, latency: Duration, _ rows: @escaping @Sendable (SocialWorld) -> [Item]
  ) -> CursorDataSource<Item> {
    CursorDataSource(hasStableKeys: true, isDirectional: false) { [self] cursor, _, limit, _, completion in
      let rest = rows(world.value).filter { $0.id < cursor.flatMap { Int($0) } ?? .max }
      let slice = CursorSlice(
        Array(rest.prefix(limit)), next: rest.count > limit ? "\(rest[limit - 1].id)" : nil)
      let result: Result<CursorSlice<Item>, any Error> = isOffline.value ? .failure(offline) : .success(slice)
      return clock.schedule(after: latency) { completion(result) }
    }
  }
}
