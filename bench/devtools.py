"""Chromium over its DevTools protocol, with nothing switched on that a visitor would not have.

Playwright has the renderer keep a copy of every response, which costs time and about 100 MB.
"""

import asyncio
import itertools
import json
import subprocess
import threading
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import websocket

FLAGS = [
    "--headless",
    "--no-sandbox",  # containers run as root
    "--no-first-run",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--password-store=basic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-port=0",
]
PATIENCE_SECONDS = 60


class DevToolsError(Exception):
    """The browser refused a command, or has gone."""


@asynccontextmanager
async def launch(program, profile):
    address = Path(profile) / "DevToolsActivePort"
    address.unlink(missing_ok=True)
    command = [program, *FLAGS, f"--user-data-dir={profile}", "about:blank"]
    process = await asyncio.create_subprocess_exec(*command, stderr=subprocess.DEVNULL)
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not (address.exists() and len(parts := address.read_text().split()) == 2):
                await asyncio.sleep(0.05)
        devtools = DevTools("ws://127.0.0.1:{}{}".format(*parts))
        yield devtools
        with suppress(DevToolsError):  # it may go before it answers
            await devtools.send("Browser.close")
        await asyncio.wait_for(process.wait(), PATIENCE_SECONDS)
    finally:
        if process.returncode is None:
            process.terminate()
            await process.wait()


class DevTools:
    def __init__(self, url):
        self._socket = websocket.create_connection(url, suppress_origin=True, skip_utf8_validation=True)
        self._loop = asyncio.get_running_loop()
        self._ids = itertools.count()
        self._waiting = {}
        threading.Thread(target=self._read, daemon=True).start()

    async def send(self, method, session=None, **params):
        number = next(self._ids)
        answer = self._waiting[number] = self._loop.create_future()
        message = {"id": number, "method": method, "params": params}
        self._socket.send(json.dumps(message | ({"sessionId": session} if session else {})))
        try:
            reply = await answer
        finally:
            del self._waiting[number]
        if "error" in reply:
            raise DevToolsError(f"{method}: {reply['error']['message']}")
        return reply["result"]

    def _read(self):
        with suppress(websocket.WebSocketException, OSError):
            while text := self._socket.recv():
                self._loop.call_soon_threadsafe(self._receive, json.loads(text))
        self._socket.close()
        self._loop.call_soon_threadsafe(self._fail_all, "the browser has gone")

    def _receive(self, message):
        if message.get("method") == "Inspector.targetCrashed":
            self._fail_all("the page has crashed")
        elif (answer := self._waiting.get(message.get("id"))) and not answer.done():
            answer.set_result(message)

    def _fail_all(self, reason):
        for number in self._waiting:
            self._receive({"id": number, "error": {"message": reason}})
