"""`inkhorn convert`"""

import argparse
from pathlib import Path

from inkhorn.commands.model_flags import add_precision

USAGE = "MODEL --out DIR"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a Hub id or a checkpoint's folder")
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    add_precision(parser, default="int8")


def run(arguments: argparse.Namespace) -> None:
    from inkhorn.convert import convert

    precision = arguments.precision or "int8"
    manifest = convert(arguments.model, arguments.out, precision)
    size = sum(file.size or 0 for file in manifest.files_of(precision))
    print(f"Converted {manifest.name} to {arguments.out} ({precision}, {size / 1e6:.1f} MB).")
