"""A stand-in for two of Mastodon's endpoints, with their paging rules and none of their content.

A path begins with any name. Each name has rows of its own, so tests do not meet.

    GET  /NAME/home       Newest first. Its `prev` link uses min_id, which gives the nearest newer rows.
    GET  /NAME/followers  The same rows. Its `prev` link uses since_id, which gives the newest.
    ...  /NAME/api/v1/... An instance with users and content, as in mastodon_api.py.
    POST /NAME/control    Takes add=COUNT and online=true|false. Gives every ID, and the requests answered.
"""

import json
import socket
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from mastodon_api import Instance

# Like real IDs, these are too large for a double and are not consecutive.
FIRST_ID = 113_000_000_000_000_001
ID_STEP = 65_537


@dataclass(frozen=True)
class Endpoint:
    default_limit: int
    max_limit: int
    prev_parameter: str
    links_on_from_short_page: bool


ENDPOINTS = {
    "home": Endpoint(20, 40, prev_parameter="min_id", links_on_from_short_page=True),
    "followers": Endpoint(40, 80, prev_parameter="since_id", links_on_from_short_page=False),
}


@dataclass
class Feed:
    count: int = 0
    is_online: bool = True
    requests: list[str] = field(default_factory=list)
    instance: Instance = field(default_factory=Instance)

    @property
    def ids(self) -> list[int]:
        return [FIRST_ID + ID_STEP * number for number in reversed(range(self.count))]

    def page(self, endpoint: Endpoint, query: dict[str, str], limit: int) -> list[int]:
        """Every bound leaves out its own row. Where min_id is known, it overrides since_id."""
        is_nearest = endpoint.prev_parameter == "min_id" and "min_id" in query
        low = int(query["min_id"] if is_nearest else query.get("since_id", 0))
        high = int(query.get("max_id", 2**63))
        between = [row for row in self.ids if low < row < high]
        return between[max(len(between) - limit, 0) :] if is_nearest else between[:limit]


FEEDS: defaultdict[str, Feed] = defaultdict(Feed)
LOCK = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def route(self) -> None:
        url = urlsplit(self.path)
        name, _, action = url.path[1:].partition("/")
        query = dict(parse_qsl(url.query))
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            # The client was killed in the middle of its request.
            self.close_connection = True
            return
        with LOCK:
            feed = FEEDS[name]
            if (self.command, action) == ("POST", "control"):
                self.control(feed, query)
            elif not feed.is_online:
                # Hanging up is as near to no network as a server can come.
                self.close_connection = True
            elif action.startswith("api/v1/"):
                self.call_api(feed.instance, action.removeprefix("api/v1/"), query | json.loads(body or "{}"))
            elif self.command == "GET" and action in ENDPOINTS:
                feed.requests.append(url.query)
                self.send_page(feed, ENDPOINTS[action], url.path, query)
            else:
                self.send_error(404)

    do_GET = do_POST = do_PATCH = do_DELETE = route

    def log_message(self, format: str, *args: object) -> None:
        pass

    def control(self, feed: Feed, query: dict[str, str]) -> None:
        feed.count += int(query.get("add", 0))
        if "online" in query:
            feed.is_online = query["online"] == "true"
        ids = [str(row) for row in feed.ids]
        self.reply({"ids": ids, "requests": feed.requests, "repeatedKeys": feed.instance.repeated_keys}, {})

    def call_api(self, instance: Instance, path: str, fields: dict[str, str]) -> None:
        user = self.headers.get("Authorization", "").removeprefix("Bearer ")
        reply = instance.answer(user, self.command, path, fields, self.headers.get("Idempotency-Key"))
        headers = {"Cache-Control": "private, no-store"}
        if reply.next_id:
            target = f"http://{self.headers['Host']}{urlsplit(self.path).path}?max_id={reply.next_id}"
            headers["Link"] = f'<{target}>; rel="next"'
        self.reply(reply.body, headers, reply.status)

    def send_page(self, feed: Feed, endpoint: Endpoint, path: str, query: dict[str, str]) -> None:
        limit = min(abs(int(query.get("limit", endpoint.default_limit))), endpoint.max_limit)
        rows = feed.page(endpoint, query, limit)

        def link(relation: str, parameter: str, row: int) -> str:
            kept = {"limit": query["limit"]} if "limit" in query else {}
            target = urlencode({**kept, parameter: row})
            return f'<http://{self.headers["Host"]}{path}?{target}>; rel="{relation}"'

        headers = {"Cache-Control": "private, no-store"}
        if rows:
            has_next = endpoint.links_on_from_short_page or len(rows) == limit
            links = [link("next", "max_id", rows[-1])] if has_next else []
            headers["Link"] = ", ".join([*links, link("prev", endpoint.prev_parameter, rows[0])])
        self.reply([{"id": str(row), "content": f"Row {row}"} for row in rows], headers)

    def reply(self, body: object, headers: dict[str, str], status: int = 200) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)


def serve(listener: socket.socket) -> None:
    server = ThreadingHTTPServer(listener.getsockname(), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listener
    server.serve_forever()
