"""Serves posts from ready-made replies, so that a benchmark times the client: /posts?limit=N&cursor=N."""

import contextlib
import functools
import json
import threading
from urllib.parse import parse_qsl, urlsplit

COUNT = 5000


def post(number):
    """About 460 bytes of JSON."""
    return {
        "id": number,
        "token": f"{number:032x}",
        "author": f"author_{number % 97}",
        "text": "A few words about the day, and what became of it. " * 6,
        "link": f"https://example.com/media/{number:016x}.jpg",
        "createdAt": 800_000_000 - number,
        "likes": number % 500,
    }


@functools.cache
def reply(target):
    query = dict(parse_qsl(urlsplit(target.decode()).query))
    start = int(query.get("cursor", 0))
    end = min(start + int(query["limit"]), COUNT)
    page = {
        "posts": [post(number) for number in range(start, end)],
        "next": str(end) if end < COUNT else None,
    }
    body = json.dumps(page).encode()
    return b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (
        len(body),
        body,
    )


def answer(connection):
    with connection, connection.makefile("rb") as lines, contextlib.suppress(ConnectionError):
        for line in lines:
            while lines.readline().strip():
                pass
            connection.sendall(reply(line.split()[1]))


def serve(listener):
    while True:
        threading.Thread(target=answer, args=[listener.accept()[0]], daemon=True).start()
