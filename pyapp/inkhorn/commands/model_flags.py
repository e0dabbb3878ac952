"""The flags that choose a model, and loading what they choose."""

import argparse
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inkhorn.commands.streams import check_writable
from inkhorn.commands.terminal import ProgressBar

if TYPE_CHECKING:
    from inkhorn.api import Model

SOURCES = "a Hub id, a folder or a URL"


def add_precision(parser: argparse.ArgumentParser, default: str = "what the model has, int8 first") -> None:
    parser.add_argument("--precision", choices=("int8", "fp32"), type=str.lower, help=f"default: {default}")


def add_model_flags(parser: argparse.ArgumentParser, default: str | None) -> None:
    """Without a default, the model is the command's argument."""
    if default is None:
        parser.add_argument("model", metavar="MODEL", help=SOURCES)
    else:
        parser.add_argument("-m", "--model", default=default, help=f"{SOURCES} (default: {default})")
    add_precision(parser)
    parser.add_argument("--threads", type=int, metavar="N", help="default: every core, up to four")
    parser.add_argument("--layout", help="another tool's export layout, where the files cannot be listed")
    parser.add_argument("--trace", type=Path, metavar="FILE", help="save where the time goes, for Perfetto")


@asynccontextmanager
async def loaded_model(arguments: argparse.Namespace) -> AsyncIterator["Model"]:
    from inkhorn.api import load
    from inkhorn.tracing import trace

    given = {name: getattr(arguments, name) for name in ("threads", "layout")}
    settings: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    async with AsyncExitStack() as stack:
        if arguments.trace:
            check_writable(arguments.trace)
            stack.callback(stack.enter_context(trace()).save, arguments.trace)
        with ProgressBar("Loading", unit="B") as bar:
            model = await load(arguments.model, arguments.precision, on_progress=bar, **settings)
        yield await stack.enter_async_context(model)
