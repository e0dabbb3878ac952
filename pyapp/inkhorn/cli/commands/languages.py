"""`inkhorn languages`"""

import argparse

from inkhorn.cli.streams import show
from inkhorn.errors import LanguageError
from inkhorn.languages.codes import base_code, describe_language, english_name
from inkhorn.model.catalog import LISTINGS, PIVOT, Listing

USAGE = "[LANGUAGE...]"

_LEGEND = """
A direction's models are listed best first. Other directions go through English, with two models.
BLEU is on FLORES dev: higher is better, but only within one direction.
stored: on this device, and used without a connection. `inkhorn translate --upgrade` looks for a better one.
rough: good for the gist. unverified: Inkhorn has not been run on this model's real weights.
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help="such as de (default: all)")


def run(arguments: argparse.Namespace) -> None:
    from inkhorn.convert.cache import is_stored

    wanted = set(map(base_code, arguments.languages))
    for name in arguments.languages:
        if all(base_code(name) not in (each.source, each.target) for each in LISTINGS):
            raise LanguageError(f"The catalog has no model for {describe_language(name)}.")
    rows = [("Direction", "Codes", "Model", "BLEU", "Licence", "")]
    for each in sorted(LISTINGS, key=_place):
        if not wanted or wanted & {each.source, each.target}:
            marks = {
                "stored": is_stored(each.model),
                "rough": each.is_rough,
                "unverified": not each.is_verified,
            }
            rows.append(
                (
                    f"{english_name(each.source)} to {english_name(each.target)}",
                    f"{each.source} {each.target}",
                    each.model,
                    "" if each.bleu is None else f"{each.bleu:.1f}",
                    each.licence,
                    ", ".join(mark for mark, applies in marks.items() if applies),
                )
            )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    show("".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows) + _LEGEND)


def _place(listing: Listing) -> tuple[str, bool]:
    is_outward = listing.source == PIVOT
    return english_name(listing.target if is_outward else listing.source), is_outward
