"""A model at an http(s) URL, downloaded into the user's cache."""

import asyncio
import gzip
import hashlib
import http.client
import threading
import urllib.error
import urllib.request
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from inkhorn.errors import DownloadError
from inkhorn.runtime.interface import File, FileSpec
from inkhorn.runtime.names import file_url
from inkhorn.runtime.native.cache import scratch_folder, user_cache
from inkhorn.runtime.native.files import MOST_BYTES_READ_WHOLE, LocalFile, find_damage
from inkhorn.runtime.progress import OnProgress, Progress, notify

STORE = "downloads-1"  # the number is the format of the store
RETRY_DELAYS = (0.3, 1.0, 3.0)
STALL_SECONDS = 15
PARALLEL_DOWNLOADS = 4
REPORT_SECONDS = 0.1
ABSENT = (403, 404, 410)  # object stores answer 403 for a missing file

NETWORK_ERRORS = (OSError, http.client.HTTPException, ValueError, EOFError, zlib.error)


class _AbsentError(DownloadError):
    """The host says that it has no such file."""


class _WebPageError(_AbsentError):
    """A single-page host says so with its index page, but a Wi-Fi network's sign-in page looks the same."""


class RemoteFolder:
    def __init__(self, url: str) -> None:
        self.location = url.rstrip("/") + "/"
        self._store = user_cache() / STORE / hashlib.sha256(self.location.encode()).hexdigest()[:16]

    def names(self) -> None:
        return None

    async def read(self, name: str) -> bytes | None:
        def check(received: int) -> None:
            if received > MOST_BYTES_READ_WHOLE:
                raise DownloadError(
                    f"{file_url(self.location, name)} is too large for a manifest or a config: "
                    f"the limit is {MOST_BYTES_READ_WHOLE / 1e6:.0f} MB. Check the address."
                )

        try:
            return (await self._get(FileSpec(name), check)).read_bytes()
        except _AbsentError:
            return None

    async def has(self, name: str) -> bool:
        return await self._size(name) is not None

    async def fetch(self, files: Sequence[FileSpec], on_progress: OnProgress | None) -> dict[str, File]:
        sizes = {spec.name: spec.size or await self._size(spec.name) or 1 for spec in files}
        total = sum(sizes.values())
        loaded = dict.fromkeys(sizes, 0)
        slots = asyncio.Semaphore(PARALLEL_DOWNLOADS)

        async def get(spec: FileSpec) -> File:
            def count(received: int) -> None:
                # The last byte counts only once the file has passed its check.
                loaded[spec.name] = max(loaded[spec.name], min(received, sizes[spec.name] - 1))

            async with slots:
                return LocalFile(spec.name, await self._get(spec, count))

        tasks = [asyncio.create_task(get(spec)) for spec in files]
        try:
            # A failure lets the other downloads finish, so that the next attempt starts from them.
            while not all(task.done() for task in tasks):
                await notify(on_progress, Progress(sum(loaded.values()), total))
                await asyncio.wait(tasks, timeout=REPORT_SECONDS)
            fetched = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        await notify(on_progress, Progress(total, total))
        return {file.name: file for file in fetched}

    async def _size(self, name: str) -> int | None:
        """None for an absent file, and 0 where the host does not tell."""
        url, stored = file_url(self.location, name), self._store / name

        def ask() -> int:
            with _open(url, "HEAD", {}) as response:
                _refuse_web_page(url, response)
                return int(response.headers.get("Content-Length", 0))

        try:
            return await asyncio.to_thread(ask)
        except _AbsentError as error:
            return stored.stat().st_size if isinstance(error, _WebPageError) and stored.is_file() else None
        except NETWORK_ERRORS as error:
            if stored.is_file():
                return stored.stat().st_size
            if self._store.is_dir():
                return None
            raise DownloadError(f"Could not reach {url}: {_reason(error)}.") from error

    async def _get(self, spec: FileSpec, count: Callable[[int], None]) -> Path:
        url, path = file_url(self.location, spec.name), self._store / spec.name
        stored = path.is_file() and not await asyncio.to_thread(find_damage, path, spec)
        if stored and spec.sha256:
            return path
        # Absence is stored too, so that a folder looks the same offline.
        absent = path.with_name(f".{path.name}.absent")
        delays = list(RETRY_DELAYS)
        cancelled = threading.Event()
        try:
            while True:
                try:
                    await asyncio.to_thread(_download, url, path, spec, stored, count, cancelled)
                    absent.unlink(missing_ok=True)
                    return path
                except _AbsentError as error:
                    if stored and isinstance(error, _WebPageError):
                        return path
                    if not spec.sha256:
                        absent.parent.mkdir(parents=True, exist_ok=True)
                        absent.touch()
                    # A file that a manifest lists may still be on its way to the host.
                    if not spec.sha256 or not delays:
                        raise
                except NETWORK_ERRORS as error:
                    if absent.exists():
                        raise _AbsentError(f"Could not download {url}: {_reason(error)}.") from error
                    if stored:
                        return path  # offline: the stored copy is the newest known
                    if not delays:
                        raise DownloadError(f"Could not download {url}: {_reason(error)}.") from error
                await asyncio.sleep(delays.pop(0))
        finally:
            cancelled.set()


def _download(
    url: str,
    path: Path,
    spec: FileSpec,
    stored: bool,
    count: Callable[[int], None],
    cancelled: threading.Event,
) -> None:
    """Put the file at `path`, whole and checked, or leave what is there."""
    tag = path.with_name(f".{path.name}.etag")
    headers = {"If-None-Match": tag.read_text()} if stored and tag.is_file() else {}
    with _open(url, "GET", headers) as response:
        if response.status == http.HTTPStatus.NOT_MODIFIED:
            return
        if not spec.sha256:
            _refuse_web_page(url, response)
        # Object stores send a file as it was uploaded, whatever was asked for.
        body = gzip.GzipFile(fileobj=response) if response.headers["Content-Encoding"] == "gzip" else response
        with scratch_folder(path.parent) as scratch:
            partial = scratch / "file"
            with partial.open("wb") as file:
                while block := body.read(1 << 18):
                    if cancelled.is_set():
                        return
                    file.write(block)
                    count(file.tell())
                    if spec.size is not None and file.tell() > spec.size:
                        break
            if damage := find_damage(partial, spec):
                _refuse_web_page(url, response)  # only now, since a right hash outweighs a wrong type
            if response.length and (spec.size is None or partial.stat().st_size < spec.size):
                raise ConnectionError("it was cut")
            if damage:
                raise ValueError(damage)
            tag.unlink(missing_ok=True)
            partial.replace(path)
        if not spec.sha256 and (etag := response.headers.get("ETag")):
            tag.write_text(etag)


def _open(url: str, method: str, headers: dict[str, str]) -> http.client.HTTPResponse:
    request = urllib.request.Request(url, method=method, headers={"Cache-Control": "no-cache", **headers})
    try:
        response = cast(http.client.HTTPResponse, urllib.request.urlopen(request, timeout=STALL_SECONDS))
    except urllib.error.HTTPError as error:
        if error.code == http.HTTPStatus.NOT_MODIFIED:
            return cast(http.client.HTTPResponse, error)
        error.close()
        if error.code in ABSENT:
            raise _AbsentError(f"Could not download {url}: the host answers {error.code}.") from error
        raise ValueError(f"the host answers {error.code}") from error
    return response


def _refuse_web_page(url: str, response: http.client.HTTPResponse) -> None:
    if response.headers.get_content_type() == "text/html":
        raise _WebPageError(f"Could not download {url}: the host answers with a web page in its place.")


def _reason(error: Exception) -> str:
    cause = getattr(error, "reason", error)
    if isinstance(cause, TimeoutError):
        return "the download stalled"
    if isinstance(error, urllib.error.URLError | ConnectionError | http.client.HTTPException):
        return f"the connection failed ({cause})"
    return str(error)
