"""`inkhorn convert`"""

import argparse
from pathlib import Path

from inkhorn.cli.flags import add_export_flags, add_precision, export_settings
from inkhorn.cli.streams import announce

USAGE = "MODEL --out DIR"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="MODEL",
        help="a Hub id (or ID@REVISION), a checkpoint's folder or another tool's export",
    )
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--replace", action="store_true", help="replace another model that is in DIR")
    add_precision(parser, default="int8, or what an export has")
    add_export_flags(parser)


def run(arguments: argparse.Namespace) -> None:
    from inkhorn.convert import convert
    from inkhorn.model.manifest import PRECISIONS
    from inkhorn.model.self_test import shortcomings

    manifest = convert(
        arguments.model,
        arguments.out,
        arguments.precision,
        replace=arguments.replace,
        **export_settings(arguments),
    )
    precision = arguments.precision or next(each for each in PRECISIONS if each in manifest.variants)
    size = sum(file.size or 0 for file in manifest.files_of(precision))
    announce(f"Converted {manifest.name} to {arguments.out} ({precision}, {size / 1e6:.1f} MB).")
    for shortcoming in shortcomings(manifest):
        announce(shortcoming)
