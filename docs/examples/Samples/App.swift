// The imaginary app that the manual's samples belong to.

import Foundation

/// An item of the app's feeds.
nonisolated struct Post: Codable, Identifiable, Equatable, Sendable {
  let id: Int
  var author = ""
  var isLiked = false
}

/// The app's own network stack.
nonisolated protocol API: Sendable {
  func feed(cursor: String?, limit: Int) async throws -> (posts: [Post], newer: String?, older: String?)
  func posts(offset: Int, limit: Int) async throws -> (posts: [Post], total: Int)
  func search(_ text: String, page: Int, size: Int) async throws -> [Post]
  func setLiked(_ isLiked: Bool, post: Post.ID) async throws
  func publish(_ draft: Post, key: UUID) async throws -> Post
  func token() async throws -> String
}
