"""Python packages that are installed from the site on first use."""

import asyncio
import importlib
import tempfile
from importlib import metadata
from pathlib import Path

from inkhorn.runtime.browser.bridge import downloading, find_site, import_bridge

_installed: set[str] = set()
_installing = asyncio.Lock()


async def require(*distributions: str) -> None:
    """Make the distributions importable, with all that they depend on."""
    for name in distributions:
        if name not in _installed:
            # An installation that stopped halfway would leave half a package.
            await asyncio.shield(_install(name))


async def _install(name: str) -> None:
    import micropip

    async with _installing:
        if name in _installed:
            return
        if await find_site() is None:
            await micropip.install(name)
        else:
            files = await import_bridge("files")
            with tempfile.TemporaryDirectory() as folder:
                wheels = []
                for needed, path in files.data.packages.to_py()[name].items():
                    if not any(metadata.distributions(name=needed)):
                        wheel = Path(folder, path.rpartition("/")[2])
                        wheel.write_bytes(
                            (await downloading(files.downloadStatic(files.siteUrl(path)))).to_bytes()
                        )
                        wheels.append(f"emfs:{wheel}")
                await micropip.install(wheels, deps=False)
        importlib.invalidate_caches()
        _installed.add(name)
