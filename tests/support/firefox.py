"""A stock Firefox, over Marionette. Playwright needs its own build, and Debian has no geckodriver.

Not WebDriver BiDi: it watches workers, and then one in a hundred hangs for good as it starts a thread.
"""

import itertools
import json
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.support.browsers import PATIENCE_MS, find_firefox

needs_firefox = pytest.mark.skipif(
    not find_firefox(), reason="Firefox is not on PATH, and INKHORN_FIREFOX is not set"
)


def wait_for(answer, explain=str):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (value := answer()):
        assert time.monotonic() < deadline, f"Firefox took too long. {explain()}"
        time.sleep(0.1)
    return value


class Firefox:
    def __init__(self, stream):
        self._stream, self._ids = stream, itertools.count()
        self._receive()  # its greeting
        self._send("NewSession", pageLoadStrategy="none", timeouts={"script": PATIENCE_MS})

    def _receive(self):
        length = b"".join(itertools.takewhile(bytes.isdigit, iter(lambda: self._stream.read(1), b"")))
        return json.loads(self._stream.read(int(length)))

    def _send(self, command, **params):
        message = json.dumps([0, next(self._ids), f"WebDriver:{command}", params])
        self._stream.write(f"{len(message)}:{message}".encode())
        self._stream.flush()
        *_, error, result = self._receive()
        if error:
            raise RuntimeError(f"{command}: {error['message']}")
        return result

    def open(self, url):
        """In a new tab, in place of the last one."""
        tab = self._send("NewWindow", type="tab")["handle"]
        self._send("CloseWindow")
        self._send("SwitchToWindow", handle=tab)
        self._send("Navigate", url=url)

    def evaluate(self, expression):
        """It has globals of its own, and sees the page's through them."""
        return self._send("ExecuteScript", script=f"return ({expression})", args=[])["value"]

    def wait_for(self, selector):
        def is_there():
            try:
                return self.evaluate(f"document.querySelector({json.dumps(selector)}) !== null")
            except RuntimeError:  # the page is reloading
                return False

        wait_for(is_there, lambda: self.evaluate("document.body.innerText"))


@contextmanager
def firefox(profile, preferences=()):
    settings = {"marionette.port": 0, **dict(preferences)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    command = [find_firefox(), "--headless", "--no-remote", "--marionette", "--profile", profile]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        port = profile / "MarionetteActivePort"
        address = "127.0.0.1", int(wait_for(lambda: port.exists() and port.read_text()))
        with socket.create_connection(address, PATIENCE_MS / 1000) as line, line.makefile("rwb") as stream:
            yield Firefox(stream)
    finally:
        process.terminate()
        process.wait()
