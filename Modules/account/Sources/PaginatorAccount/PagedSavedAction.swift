import Foundation
import PaginatorCore

/// An action that the server has not taken, and why.
public struct PagedSavedAction: Identifiable, Sendable {
  /// What it is waiting for. More states may be added.
  public struct State: Hashable, Sendable, CustomStringConvertible {
    /// The state's name.
    public let description: String

    /// Its turn, or its next attempt.
    public static let waiting = Self(description: "waiting")
    /// The server's answer.
    public static let sending = Self(description: "sending")
    /// An earlier action that cannot be sent, whose draft or item it concerns.
    public static let held = Self(description: "held")
    /// The app, to retry or discard it. Its edits have been rolled back.
    public static let refused = Self(description: "refused")
    /// A handler for its type.
    public static let unhandled = Self(description: "unhandled")
    /// A launch that can read and decode it, or the app to discard it.
    ///
    /// Later actions go on. But a file that the system will not give, as on a locked phone, holds up all of
    /// them.
    public static let unreadable = Self(description: "unreadable")
  }

  /// Its idempotency key.
  public let id: UUID
  /// What it is waiting for.
  public let state: State
  /// Nil if it cannot be decoded, or if this launch has yet to meet its type.
  public let action: (any PagedAction)?
  /// The `savedName` of its type. Nil if its file cannot be read.
  public let savedName: String?
  /// The action as it was saved, from which to rescue the text of one that no longer decodes.
  public let json: String?
  /// When the user did it. Nil if its file cannot be read.
  public let date: Date?
  /// Why it was refused, cannot be read, or last failed. After a relaunch, a refusal has only its code and reason.
  public let error: PaginatorError?
}
