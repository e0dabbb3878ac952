"""A small server for trying a site. A real deploy needs only a static host."""

import errno
import re
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote, urlsplit

from inkhorn.errors import InkhornError
from inkhorn.runtime.names import SITE_FILE
from inkhorn.site.entries import HEADERS

LOOPBACK_ORIGIN = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
TYPES = {
    ".css": "text/css",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
    ".webmanifest": "application/manifest+json",
}


class SiteServer(ThreadingHTTPServer):
    """Listens from the moment it is made, so that a busy port shows before a long build."""

    request_queue_size = 128

    def __init__(self, folder: str | Path, port: int = 8000, host: str = "127.0.0.1") -> None:
        self.folder = Path(folder).resolve()
        try:
            super().__init__((host, port), _Handler)
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) == errno.EADDRINUSE:
                raise InkhornError(f"Port {port} is already in use. Choose another with --port.") from None
            raise InkhornError(f"Cannot listen on {host}, port {port}: {error}") from None
        self.url = f"http://{host}:{self.server_port}/"

    def check_folder(self) -> None:
        if not (self.folder / SITE_FILE).is_file():
            raise InkhornError(f"{self.folder} is not a built site. Make one with `inkhorn build --out DIR`.")

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that drops a connection is nothing to report."""


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: SiteServer

    def send_head(self) -> BinaryIO | None:
        name = unquote(urlsplit(self.path).path).lstrip("/")
        if not name or name.endswith("/"):
            name += "index.html"
        path = self._find(name)
        if path is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return None
        status = path.stat()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", TYPES.get(path.suffix) or self.guess_type(path))
        self.send_header("Content-Length", str(status.st_size))
        self.send_header("ETag", f'"{status.st_mtime_ns}"')
        self.send_header("Cache-Control", "no-cache")
        for header, value in HEADERS.items():
            # A person's own pages in the folder get threads, but keep their inline scripts.
            if header != "Content-Security-Policy" or name.startswith(("index.html", "static/")):
                self.send_header(header, value)
        self.end_headers()
        return path.open("rb")

    def end_headers(self) -> None:
        # For a notebook or a page under development on another port. Sites on the internet get nothing.
        origin = self.headers.get("Origin", "") if hasattr(self, "headers") else ""
        if LOOPBACK_ORIGIN.fullmatch(origin):
            self.send_header("Access-Control-Allow-Origin", origin)
        self.send_header("Vary", "Origin")
        super().end_headers()

    def _find(self, name: str) -> Path | None:
        if any(part.startswith(".") for part in re.split(r"[/\\]", name)):
            return None
        try:
            path = (self.server.folder / name).resolve()
            return path if path.is_relative_to(self.server.folder) and path.is_file() else None
        except (OSError, ValueError):
            return None

    def log_message(self, format: str, *args: Any) -> None:
        pass
