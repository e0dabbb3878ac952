"""Servers on loopback: Inkhorn's own, and a plain static host that can misbehave."""

import mimetypes
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from inkhorn.site import SiteServer


@contextmanager
def running(server):
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def serving(folder):
    """`inkhorn serve`, which isolates every page. Gives its URL."""
    with running(SiteServer(folder, port=0)) as server:
        yield server.url


@dataclass
class Reply:
    status: int | None  # None hangs up with no answer
    headers: dict
    body: bytes
    cut_at: int | None = None  # send this much of the body, and hang up
    stall: bool = False  # or, after that much, hang
    pause: float = 0  # seconds to wait after each tenth of the body


class Host(ThreadingHTTPServer):
    """Sends `headers` and no other special one. `tamper(path, reply)` may change any reply."""

    request_queue_size = 128

    def __init__(self, folder, prefix="/"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.mounts = {prefix: Path(folder)}
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + prefix
        self.headers = {}
        self.tamper = lambda path, reply: None
        self.requests = []  # (method, path with its query, headers)
        self.stopped = threading.Event()

    def gets(self, part):
        return [path for method, path, _ in self.requests if method == "GET" and part in path]

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass

    def find(self, path):
        for prefix in sorted(self.mounts, key=len, reverse=True):
            if path.startswith(prefix) and ".." not in path:
                file = self.mounts[prefix] / path.removeprefix(prefix)
                return file / "index.html" if file.is_dir() else file
        return None


@contextmanager
def hosting(folder, prefix="/"):
    with running(Host(folder, prefix)) as host:
        try:
            yield host
        finally:
            host.stopped.set()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        if host.stopped.is_set():
            return
        host.requests.append((self.command, self.path, dict(self.headers)))
        path = unquote(urlsplit(self.path).path)
        file = host.find(path)
        if file and file.is_file():
            headers = {
                "Content-Type": mimetypes.guess_type(file)[0] or "application/octet-stream",
                "ETag": f'"{file.stat().st_mtime_ns}"',
            }
            reply = Reply(200, headers, file.read_bytes())
        else:
            reply = Reply(404, {"Content-Type": "text/plain"}, b"Not found")
        reply.headers.update(host.headers)
        host.tamper(path, reply)
        if reply.status is None:
            return
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            body = memoryview(reply.body)[: reply.cut_at]
            piece = len(body) // 10 + 1
            for start in range(0, len(body), piece):
                self.wfile.write(body[start : start + piece])
                host.stopped.wait(reply.pause)
        if reply.stall:
            host.stopped.wait()
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)

    do_HEAD = do_POST = do_GET

    def log_message(self, *arguments):
        pass
