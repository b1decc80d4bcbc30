"""Runs one test server on the loopback address, and prints its URL once it accepts connections.

Usage: serve.py NAME [PORT]

NAME_server.py has a function `serve(listener)` or an ASGI `app`. The port is a free one unless given.
"""

import importlib
import os
import socket
import sys
import threading
import time


def exit_with(parent):
    """A parent that was killed outright cannot stop its servers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def main(name, port="0"):
    threading.Thread(target=exit_with, args=[os.getppid()], daemon=True).start()
    server = importlib.import_module(f"{name}_server")
    listener = socket.create_server(("127.0.0.1", int(port)), backlog=1024)
    # Connections inherit this. Without it, a reply in two writes waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    if hasattr(server, "serve"):
        server.serve(listener)
    else:
        import uvicorn

        config = uvicorn.Config(server.app, log_level="warning", lifespan="off", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    main(*sys.argv[1:])
