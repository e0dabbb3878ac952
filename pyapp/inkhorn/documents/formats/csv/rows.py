"""The cells of a CSV file, and where each stands, which the csv module does not tell."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from inkhorn.documents.limits import MAX_CSV_CELLS, MAX_CSV_COLUMNS, check_limit
from inkhorn.errors import DocumentError

_SEPARATORS = "\t;|,"  # the rarest in prose first
_DECLARATION = re.compile(r'"?sep=([^\r\n"\w])"?[^\w\r\n]*+(?:\r\n?|\n)', re.IGNORECASE)
_SAMPLE = 50_000  # characters


class CsvCell(NamedTuple):
    start: int  # with its quotation marks
    end: int
    is_quoted: bool
    value: str


def read_rows(source: str, usual: str) -> tuple[str, list[list[CsvCell]]]:
    """The separator, and the rows as a spreadsheet counts them."""
    declared = _DECLARATION.match(source)
    separator = declared[1] if declared else guess_separator(source, usual)
    check_limit(source.count(separator) + source.count("\n"), 5 * MAX_CSV_CELLS, "The table", "separators")
    stop = rf"[{re.escape(separator)}\r\n]"
    pattern = re.compile(
        rf'(?: *+(?P<quoted>"(?:[^"]++|"")*+") *+(?={stop}|\Z)|(?P<bare>[^{stop[1:]}*+))'
        rf"(?P<stop>\r\n|{stop}|\Z)"
    )
    rows: list[list[CsvCell]] = [[]]
    for count, found in enumerate(pattern.finditer(source, declared.end() if declared else 0)):
        check_limit(count, MAX_CSV_CELLS, "The table", "cells or more")
        if quoted := found["quoted"]:
            rows[-1].append(CsvCell(*found.span("quoted"), True, quoted[1:-1].replace('""', '"')))
        else:
            bare = found["bare"]
            # With tabs, many programs quote nothing, so a quotation mark is only text.
            if separator != "\t" and bare.startswith('"') and (bare.count('"') % 2 or '\\"' in bare):
                raise DocumentError(
                    f"The table is damaged: a quoted cell in row {len(rows)} has no proper end. "
                    'Close it, and write a quotation mark inside it as "".'
                )
            rows[-1].append(CsvCell(*found.span("bare"), False, bare))
        if found["stop"] != separator:
            check_limit(len(rows[-1]), MAX_CSV_COLUMNS, f"Row {len(rows)}", "cells")
            if not found["stop"]:
                break
            rows.append([])
    return separator, rows


def guess_separator(source: str, usual: str) -> str:
    """The one that gives most rows the same number of cells. Titles and prose mislead csv.Sniffer."""
    sample = source[:_SAMPLE]

    def share(separator: str) -> float:
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
            widths = Counter(len(row) for row in rows if any(row))
            return max((count for width, count in widths.items() if width > 1), default=0) / max(
                1, widths.total()
            )
        return 0

    shares = {each: share(each) for each in _SEPARATORS if each in sample}
    if usual == "\t" and shares.get(usual):
        return usual
    best = max(shares, key=shares.__getitem__, default=usual)
    # A .tsv file without a tab is a single column, unless all of it says otherwise.
    return best if shares.get(best, 0) > (0.9 if usual == "\t" else 0.3) else usual
