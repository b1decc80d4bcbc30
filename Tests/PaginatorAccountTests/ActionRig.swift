import Foundation
import PaginatorAccount
import TestSupport
import Testing

struct Like: PagedAction, Equatable {
  let post: Int

  func show(in edits: PagedEdits) { edits.update(Post.self, post) { $0.likes += 1 } }
}

struct SetLikes: PagedAction, Equatable {
  let post: Int
  let likes: Int

  func show(in edits: PagedEdits) { edits.update(Post.self, post) { $0.likes = likes } }
}

struct Delete: PagedAction, Equatable {
  let post: Int

  func show(in edits: PagedEdits) { edits.remove(Post.self, post) }
}

struct Publish: PagedAction, Equatable {
  let draft: Int
  var parent: Int?
  var text = ""
  var lists = ["home"]

  func show(in edits: PagedEdits) {
    for list in lists { edits.insertDraft(Post(id: draft), into: [list], at: .start) }
    if let parent { edits.dependOn(Post.self, parent) }
  }
}

/// A server that takes each key once, for a home feed.
final class ActionServer: Sendable {
  let feed = Feed.home(30)
  /// Each call that has reached it, and what it has applied.
  let attempts = Box<[(action: any PagedAction, key: UUID)]>([])
  let applied = Box<[String]>([])
  /// What it throws for an action, before or after applying that.
  let failure = Box<@Sendable (any PagedAction) -> (any Error)?>({ _ in nil })
  let losesAnswers = Box(false)
  private let answers = Box<[UUID: Int]>([:])

  func goOffline() { failure.value = { _ in offline } }
  func goOnline() { failure.value = { _ in nil } }

  func handleLikes(of account: PagedAccount) {
    account.handle(Like.self) { [self] like, key in
      try take(like, key, as: "like \(like.post)") {
        feed.posts.updateAll { if $0.id == like.post { $0.likes += 1 } }
      }
    }
  }

  func handleAll(of account: PagedAccount) {
    handleLikes(of: account)
    account.handle(SetLikes.self) { [self] action, key in
      try take(action, key, as: "set \(action.post)") {
        feed.posts.updateAll { if $0.id == action.post { $0.likes = action.likes } }
      }
    }
    account.handle(Delete.self) { [self] delete, key in
      try take(delete, key, as: "delete \(delete.post)") { feed.posts.removeAll { $0.id == delete.post } }
    }
    account.handle(Publish.self) { [self] publish, key in
      let id = try take(publish, key, as: "publish" + (publish.parent.map { " under \($0)" } ?? "")) {
        feed.publish([100 + answers.value.count])
      }
      return Post(id: id)
    }
  }

  @discardableResult
  private func take(_ action: some PagedAction, _ key: UUID, as text: String, apply: () -> Void) throws -> Int
  {
    attempts.append((action, key))
    if let error = failure.value(action) { throw error }
    let answer = answers.value[key] ?? 100 + answers.value.count
    if answers.value[key] == nil {
      apply()
      applied.append(text)
      answers.value[key] = answer
    }
    if losesAnswers.value { throw URLError(.networkConnectionLost) }
    return answer
  }
}

extension Device {
  @discardableResult func send(_ action: some PagedAction, in account: PagedAccount) throws -> UUID {
    let outcome = Box<Result<UUID, PaginatorError>?>(nil)
    account.send(action) { outcome.value = $0 }
    clock.settle()
    return try #require(outcome.value).get()
  }

  func actions(of account: PagedAccount) -> [PagedSavedAction] {
    let last = Box<[PagedSavedAction]>([])
    let observation = account.observeSavedActions { last.value = $0 }
    clock.settle()
    observation.cancel()
    return last.value
  }

  func states(of account: PagedAccount) -> [PagedSavedAction.State] { actions(of: account).map(\.state) }

  var actionFiles: [URL] { scratch.files.filter { $0.pathExtension == "json" } }
}
