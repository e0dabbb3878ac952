"""A stock Firefox, over WebDriver BiDi. Playwright needs its own build, and Debian has no geckodriver."""

import itertools
import json
import subprocess
import time
from contextlib import closing, contextmanager

import websocket

from tests.support.browsers import PATIENCE_MS, find_firefox


def wait_for(answer, explain=str):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (value := answer()):
        assert time.monotonic() < deadline, f"Firefox took too long. {explain()}"
        time.sleep(0.1)
    return value


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self._tab = None
        self._send("session.new", capabilities={})

    def _send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv())).get("id") != number:
            pass
        if reply["type"] == "error":
            raise RuntimeError(f"{method}: {reply['message']}")
        return reply["result"]

    def open(self, url):
        """In a new tab, in place of the last one."""
        if self._tab:
            self._send("browsingContext.close", context=self._tab)
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="none")

    def evaluate(self, expression):
        """Its value, if that is a primitive."""
        answer = self._send(
            "script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True
        )
        if answer["type"] == "exception":
            raise RuntimeError(answer["exceptionDetails"]["text"])
        return answer["result"].get("value")

    def wait_for(self, selector):
        def is_there():
            try:
                return self.evaluate(f"document.querySelector({json.dumps(selector)}) !== null")
            except RuntimeError:  # the page is reloading
                return False

        wait_for(is_there, lambda: self.evaluate("document.body.innerText"))


@contextmanager
def firefox(profile):
    command = [
        find_firefox(),
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port",
        "0",
    ]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        address = profile / "WebDriverBiDiServer.json"
        server = json.loads(wait_for(lambda: address.exists() and address.read_text()))
        url = f"ws://{server['ws_host']}:{server['ws_port']}/session"
        with closing(websocket.create_connection(url, PATIENCE_MS / 1000, suppress_origin=True)) as socket:
            yield Firefox(socket)
    finally:
        process.terminate()
        process.wait()
