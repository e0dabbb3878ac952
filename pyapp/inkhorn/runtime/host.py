"""The one place that chooses between the browser and CPython."""

import sys

if sys.platform == "emscripten":
    from inkhorn.runtime.browser import engine, folders, packages, text
else:
    from inkhorn.runtime.native import engine, folders, packages, text

# engine.open_engine(threads) -> Engine                                    (async)
# engine.device() -> an open engine's int8 "kernel" and "threads"; empty outside a browser (async)
# folders.open_folder(source) -> Folder | None, None if it is no folder, URL or site model (async)
# folders.site_routes() -> by source and target, the ids of a site's models; None outside a browser (async)
# packages.require(*distributions): make them importable                   (async)
# text.load(kind, data) -> Library, for "sentencepiece" or "json"           (async)
__all__ = ["engine", "folders", "packages", "text"]
