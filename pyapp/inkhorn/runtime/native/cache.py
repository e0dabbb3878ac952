"""Where converted models and downloads are kept."""

import os
from pathlib import Path

import platformdirs


def user_cache() -> Path:
    """The user's cache folder, or the one that INKHORN_CACHE names. It may not exist yet."""
    return Path(os.environ.get("INKHORN_CACHE") or platformdirs.user_cache_path("inkhorn")).absolute()
