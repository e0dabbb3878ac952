"""`inkhorn build`"""

import argparse
import sys
from pathlib import Path

USAGE = "--out DIR [--model M]..."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    add_site_flags(parser)


def add_site_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-m",
        "--model",
        action="append",
        help="a Hub id or a folder; repeat it for several (default: small ones for each task)",
    )
    parser.add_argument(
        "--precision",
        action="append",
        choices=("int8", "fp32"),
        type=str.lower,
        help="repeat it to ship both (default: what each model has, int8 first)",
    )


def run(arguments: argparse.Namespace) -> None:
    folder = build(arguments.out, arguments)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    print(f"Built {arguments.out} ({size / 1e6:.0f} MB). Try it: inkhorn serve {arguments.out}")


def build(out: Path, arguments: argparse.Namespace) -> Path:
    from inkhorn.site import build_site

    precisions = arguments.precision or [None]
    return build_site(out, arguments.model, precisions, lambda status: print(f"{status}...", file=sys.stderr))
