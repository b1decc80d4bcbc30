// The fields of Mastodon's entities that `SocialClient` uses.

nonisolated struct Person: Codable, Identifiable, Equatable, Sendable {
  let id: String
  var name: String
  /// Only the app sets it. The server leaves a muted person out of later timelines.
  var isMuted: Bool?

  enum CodingKeys: String, CodingKey {
    case id, isMuted
    case name = "display_name"
  }
}

nonisolated struct Toot: Codable, Identifiable, Equatable, Sendable {
  let id: String
  var account: Person
  var content: String
  var favourited = false
  var bookmarked = false
}

nonisolated struct Notice: Codable, Identifiable, Equatable, Sendable {
  let id: String
  var account: Person
  var status: Toot?
}
