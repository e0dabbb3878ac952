"""Model folders in the browser: one of the site's models, or a URL. web/bridge/files.js moves the bytes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import js
from pyodide.ffi import create_proxy, to_js

from inkhorn.errors import ModelError
from inkhorn.runtime.browser.bridge import downloading, find_site, import_bridge
from inkhorn.runtime.interface import File, FileSpec, Folder
from inkhorn.runtime.names import file_url
from inkhorn.runtime.progress import OnProgress, Progress, notify

REPORT_SECONDS = 0.05


async def open_folder(source: str) -> Folder | None:
    """The folder that `source` names. What is neither a URL nor one of the site's models is an error."""
    is_url = source.lower().startswith(("http://", "https://", "/", "./", "../"))
    if is_url:
        # A worker's own address is of no use to the person who writes the path.
        base = (await import_bridge("files")).siteUrl("") if await find_site() else js.location.href
        if not js.URL.canParse(source, base):
            raise ModelError(f"{source!r} is not a valid URL.")
        source = js.URL.new(source, base).href
        await find_site(source)
    files = await import_bridge("files")
    if (model := files.findModel(source)) is not None:
        return WebFolder(files.siteUrl(model.path), files, files.versionUrl + model.manifest)
    if is_url:
        return WebFolder(source, files)
    known = ", ".join(model.id for model in files.data.models)
    raise ModelError(
        f"This site has no model {source!r}. It has: {known}. "
        "Add one with `inkhorn build --model`, or give a URL."
    )


async def site_routes() -> dict[str, dict[str, list[str]]] | None:
    routes: dict[str, dict[str, list[str]]] = (await import_bridge("files")).data.routes.to_py()
    return routes


@dataclass(frozen=True)
class StoredFile:
    name: str
    handle: Any

    async def read(self) -> bytes:
        return bytes((await downloading(self.handle.read())).to_bytes())


class WebFolder:
    def __init__(self, url: str, files: Any, manifest_url: str | None = None) -> None:
        self.location = url.rstrip("/") + "/"
        self._files = files
        # A site's manifest is part of its version, so that a later deploy cannot mix with this tab's code.
        self._manifest_url = manifest_url

    def names(self) -> None:
        return None

    async def read(self, name: str) -> bytes | None:
        if self._manifest_url and name == "inkhorn.json":
            data = await downloading(self._files.downloadStatic(self._manifest_url))
        else:
            data = await downloading(self._files.readFresh(file_url(self.location, name)))
        return None if data is None else bytes(data.to_bytes())

    async def has(self, name: str) -> bool:
        return bool(await downloading(self._files.exists(file_url(self.location, name))))

    async def fetch(self, files: Sequence[FileSpec], on_progress: OnProgress | None) -> dict[str, File]:
        wanted = [
            {"url": file_url(self.location, spec.name), "size": spec.size, "sha256": spec.sha256}
            for spec in files
        ]
        latest = reported = None

        def note(loaded: int, total: int) -> None:
            nonlocal latest
            latest = Progress(loaded, total)

        listener = create_proxy(note)
        stop = js.AbortController.new()
        specs = to_js(wanted, dict_converter=js.Object.fromEntries)
        job = asyncio.ensure_future(downloading(self._files.fetchFiles(specs, listener, stop.signal)))
        job.add_done_callback(lambda _: (listener.destroy(), job.cancelled() or job.exception()))
        try:
            while not job.done() or latest != reported:
                if latest is not None and latest != reported:
                    reported = latest
                    await notify(on_progress, reported)
                await asyncio.wait([job], timeout=REPORT_SECONDS)
        finally:
            stop.abort()
        return {
            spec.name: StoredFile(spec.name, handle) for spec, handle in zip(files, job.result(), strict=True)
        }
