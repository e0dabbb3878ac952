"""Finding and importing the JavaScript half of the runtime, which a built site serves."""

import json
import sys
from collections.abc import Awaitable, Iterator
from typing import Any

import js
from pyodide.ffi import JsException

from inkhorn.errors import DownloadError, ModelError
from inkhorn.runtime.names import SITE_FILE, SITE_FORMAT

_bridges: dict[str, Any] = {}
_version_url: str | None = None


def _worker() -> Any:
    """What our own worker hands to Python, or None in someone else's Pyodide."""
    return sys.modules.get("inkhorn_worker")


async def find_site(model_url: str | None = None) -> str | None:
    """The folder of the site's scripts: our worker's, else that of the model's site, else the wheel's."""
    global _version_url
    if _version_url is None and _worker():
        _version_url = _worker().versionUrl
    if _version_url is None:
        for root in _possible_roots(model_url):
            if found := await _read_site_file(root):
                _version_url = _version_url or found
                break
    return _version_url


async def import_bridge(name: str) -> Any:
    """The module web/bridge/NAME.js."""
    if name not in _bridges:
        folder = await find_site()
        if folder is None:
            raise ModelError(
                "In a browser, Inkhorn needs a site made by `inkhorn build`, and found none that it may "
                "read. Load a model from such a site (URL/models/ID/), or install the wheel from it. "
                "A site on another origin must send Access-Control-Allow-Origin."
            )
        _bridges[name] = await downloading(_import_module(f"{folder}bridge/{name}.js"))
    return _bridges[name]


async def downloading(promise: Awaitable[Any]) -> Any:
    """Wait for JavaScript that uses the network, and raise its failure as ours."""
    try:
        return await promise
    except JsException as error:
        raise DownloadError(error.message) from None


def _import_module(url: str) -> Any:
    if _worker():
        return _worker().importModule(url)
    from pyodide.code import run_js  # It needs `eval`, which our own worker's policy forbids.

    return run_js("(url) => import(url)")(url)


def _possible_roots(model_url: str | None) -> Iterator[str]:
    from importlib import metadata

    before = model_url or ""
    while "/models/" in before:
        before = before.rpartition("/models/")[0]
        yield f"{before}/"
    for distribution in metadata.distributions(name="inkhorn"):
        wheel_url = distribution.read_text("PYODIDE_URL") or ""
        for folder in ("/wheels/", "/static/"):
            if folder in wheel_url:
                yield str(js.URL.new(wheel_url.rpartition(folder)[0] + "/", js.location.href).href)


async def _read_site_file(root: str) -> str | None:
    from pyodide.http import pyfetch

    try:
        site = json.loads(await (await pyfetch(root + SITE_FILE, cache="no-cache")).string())
    except (OSError, ValueError, JsException):
        return None
    if site.get("format") != SITE_FORMAT:
        raise ModelError(
            f"The site at {root} was built by another version of Inkhorn. Install its own wheel."
        )
    return f"{root}static/{site['version']}/"
