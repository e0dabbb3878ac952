"""The page as one script and one stylesheet, because each file costs a trip through the service worker."""

import re

from inkhorn.site.files import WEB, Files, read_files
from inkhorn.site.npm import NpmPackages

SCRIPT = "page/main.js"
STYLES = "page/styles/main.css"
_IMPORT = re.compile(rb'@import "(.+)";')


def join_page(npm: NpmPackages) -> Files:
    """The two files that index.html names."""
    sources = read_files(WEB, "page/styles/*.css")
    return {
        # The engine's modules find the site from their own addresses.
        SCRIPT: npm.bundle(WEB / SCRIPT, "esm", apart=("bridge", "engine")),
        STYLES: _IMPORT.sub(lambda found: sources[f"page/styles/{found[1].decode()}"], sources[STYLES]),
    }
