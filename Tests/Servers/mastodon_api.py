"""The part of Mastodon's API that the sample client uses, for one instance. A token is its user's ID.

Every user follows every other. As in Mastodon, only a new status honours an Idempotency-Key, bookmarks page by an ID of
their own, and a muted user is left out of the home timeline and the notifications, but not out of other lists.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

Json = dict[str, object]


@dataclass
class Status:
    id: int
    author: str
    content: str
    liked_by: set[str] = field(default_factory=set)


@dataclass
class Reply:
    status: int
    body: object
    # The `max_id` of the next page.
    next_id: int | None = None


@dataclass
class Instance:
    statuses: dict[int, Status] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    # For each user, the IDs of the statuses by those of their bookmarks.
    bookmarks: defaultdict[str, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    mutes: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # Who has liked which status, by the ID of the notification.
    likes: dict[int, tuple[str, int]] = field(default_factory=dict)
    keys: dict[tuple[str, str], Reply] = field(default_factory=dict)
    repeated_keys: int = 0
    last_id: int = 113_000_000_000_000_001

    def answer(self, user: str, method: str, path: str, fields: dict[str, str], key: str | None) -> Reply:
        if method == "GET":
            return self.page(user, path, fields)
        if (method, path) == ("POST", "statuses"):
            return self.publish(user, fields.get("status", ""), key)
        if (method, path) == ("PATCH", "accounts/update_credentials"):
            self.names[user] = fields["display_name"]
            return Reply(200, self.account(user))
        if method == "POST" and (muted := re.fullmatch(r"accounts/(\w+)/mute", path)):
            self.mutes[user].add(muted[1])
            return Reply(200, {"id": muted[1], "muting": True})
        match = re.fullmatch(r"statuses/(\d+)/?(\w*)", path)
        if match and int(match[1]) in self.statuses:
            return self.change(user, self.statuses[int(match[1])], f"{method} {match[2]}".strip())
        return Reply(404, {"error": "Record not found"})

    def publish(self, user: str, text: str, key: str | None) -> Reply:
        if key and (user, key) in self.keys:
            self.repeated_keys += 1
            return self.keys[user, key]
        if not 0 < len(text) <= 500:
            return Reply(422, {"error": "Validation failed"})
        status = Status(self.new_id(), user, text)
        self.statuses[status.id] = status
        reply = Reply(200, self.shown(status, user))
        if key:
            self.keys[user, key] = reply
        return reply

    def change(self, user: str, status: Status, action: str) -> Reply:
        if action == "DELETE" and status.author == user:
            del self.statuses[status.id]
        elif action == "POST favourite":
            if user not in status.liked_by:
                self.likes[self.new_id()] = (user, status.id)
            status.liked_by.add(user)
        elif action == "POST unfavourite":
            status.liked_by.discard(user)
        elif action == "POST bookmark":
            if status.id not in self.bookmarks[user].values():
                self.bookmarks[user][self.new_id()] = status.id
        else:
            return Reply(404, {"error": "Record not found"})
        return Reply(200, self.shown(status, user))

    def page(self, user: str, path: str, query: dict[str, str]) -> Reply:
        rows = self.rows(user, path)
        if rows is None:
            return Reply(404, {"error": "Record not found"})
        older = [row for row in sorted(rows, reverse=True) if row < int(query.get("max_id", 2**63))]
        ids = older[: min(int(query.get("limit", 20)), 40)]
        return Reply(200, [rows[row] for row in ids], ids[-1] if ids else None)

    def rows(self, user: str, path: str) -> dict[int, Json] | None:
        """By the IDs that a page's bounds refer to."""
        statuses, muted = self.statuses, self.mutes[user]
        if path == "timelines/home":
            return {
                row: self.shown(status, user)
                for row, status in statuses.items()
                if status.author not in muted
            }
        if path == "bookmarks":
            return {
                row: self.shown(statuses[of], user)
                for row, of in self.bookmarks[user].items()
                if of in statuses
            }
        if path == "notifications":
            return {
                row: {
                    "id": str(row),
                    "account": self.account(liker),
                    "status": self.shown(statuses[of], user),
                }
                for row, (liker, of) in self.likes.items()
                if of in statuses and statuses[of].author == user != liker and liker not in muted
            }
        if profile := re.fullmatch(r"accounts/(\w+)/statuses", path):
            return {
                row: self.shown(status, user)
                for row, status in statuses.items()
                if status.author == profile[1]
            }
        return None

    def shown(self, status: Status, user: str) -> Json:
        return {
            "id": str(status.id),
            "account": self.account(status.author),
            "content": status.content,
            "favourited": user in status.liked_by,
            "bookmarked": status.id in self.bookmarks[user].values(),
        }

    def account(self, user: str) -> Json:
        return {"id": user, "display_name": self.names.get(user, user)}

    def new_id(self) -> int:
        self.last_id += 65_537
        return self.last_id
