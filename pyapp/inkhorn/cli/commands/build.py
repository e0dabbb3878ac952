"""`inkhorn build`"""

import argparse
import shlex
from collections.abc import Iterator
from pathlib import Path

from inkhorn.cli.streams import announce, report

USAGE = "--out DIR [--languages de,fr] [--model M]..."
MOST_FILE_BYTES = 25 * 2**20
MOST_SITE_BYTES = 10**9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--out", type=Path, required=True, metavar="DIR", help="the folder to write")
    add_site_flags(parser)


def add_site_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--languages",
        action="extend",
        type=lambda text: [each.strip() for each in text.split(",")],
        metavar="LIST",
        help="to translate from and into, besides English (default: de,fr, or none with --model)",
    )
    parser.add_argument(
        "-m",
        "--model",
        action="append",
        help="a Hub id (or ID@REVISION) or a folder; repeat for several (default: small ones for each task)",
    )
    parser.add_argument(
        "--precision",
        action="append",
        choices=("int8", "fp32"),
        type=str.lower,
        help="repeat it to ship both (default: what each model has, int8 first)",
    )


def run(arguments: argparse.Namespace) -> None:
    from inkhorn.site.git import ignored_files

    folder = build(arguments.out, arguments)
    sizes = {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}
    for warning in host_warnings(sizes):
        report(warning)
    if ignored := ignored_files(folder):
        report(
            f"Git ignores {len(ignored)} of the site's files, such as {ignored[0]}, and the site needs them. "
            "Commit it with `git add --force`, or change your .gitignore."
        )
    size = sum(sizes.values())
    announce(f"Built {folder} ({size / 1e6:.0f} MB). Try it: inkhorn serve {shlex.quote(str(folder))}")


def host_warnings(sizes: dict[Path, int]) -> Iterator[str]:
    for path, size in sizes.items():
        if size > MOST_FILE_BYTES:
            yield f"{path} is larger than 25 MiB, so Cloudflare Pages will refuse it."
    if sum(sizes.values()) > MOST_SITE_BYTES:
        yield "The site is larger than 1 GB, which is the limit of GitHub Pages."


def build(out: Path, arguments: argparse.Namespace) -> Path:
    from inkhorn.site import build_site

    precisions = arguments.precision or [None]
    return build_site(
        out, arguments.model, precisions, lambda status: report(f"{status}..."), arguments.languages
    )
