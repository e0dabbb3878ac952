"""`inkhorn serve`"""

import argparse
from contextlib import suppress
from pathlib import Path

from inkhorn.cli.commands.build import add_site_flags, build
from inkhorn.cli.streams import announce
from inkhorn.errors import OptionError

USAGE = "[DIR] [--port N]"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, metavar="DIR", help="a built site (default: build one in your cache)"
    )
    parser.add_argument(
        "--port", type=int, default=8000, metavar="N", help="default: 8000; 0 takes a free one"
    )
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, which is this machine only")
    add_site_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    from inkhorn.site import SiteServer, default_site_folder

    if arguments.folder and (arguments.model or arguments.precision or arguments.languages):
        raise OptionError(
            f"{arguments.folder} is served as it is. "
            "Give --languages, --model and --precision to `inkhorn build`."
        )
    with SiteServer(arguments.folder or default_site_folder(), arguments.port, arguments.host) as server:
        if not arguments.folder:
            build(server.folder, arguments)
        server.check_folder()
        with suppress(KeyboardInterrupt):  # the usual way to end it
            announce(f"Serving {server.folder} at {server.url} (Ctrl-C stops it)")
            server.serve_forever()
