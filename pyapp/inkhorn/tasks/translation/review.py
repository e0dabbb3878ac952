"""The files that people keep: a glossary, and a review that they correct and give back as a memory."""

import re
import reprlib
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Protocol, cast

from inkhorn.errors import DocumentError, OptionError
from inkhorn.tasks.translation.cache import Level
from inkhorn.tasks.translation.entries import entry_fault, one_line
from inkhorn.tasks.translation.glossary import Glossary, term_fault
from inkhorn.tasks.translation.memory import Correction, Memory, memory_key
from inkhorn.tasks.translation.sheets import COLUMNS, LEVELS, Pair, Row, file_text, read_sheet, write_sheet
from inkhorn.tasks.translation.tmx import read_tmx, write_tmx

REVIEW_SUFFIXES = (".csv", ".tsv", ".tmx")
# A marked row's reason ends in a checksum of its translation, which tells later whether that was corrected.
_CHECKSUM = re.compile(r"\s*\[v1 ([0-9a-f]{8})\]", re.IGNORECASE)
_TMX = re.compile(r"\s*+<(?:\?xml|!DOCTYPE|!--|tmx)")


class Reviewed(Protocol):
    @property
    def source(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def level(self) -> Level: ...
    @property
    def reasons(self) -> Sequence[str]: ...


async def read_glossary(
    data: bytes, *, source: str | None = None, to: str | None = None, encoding: str | None = None
) -> Glossary:
    """From CSV or TSV. The languages choose the columns, if a header names those by language."""
    text = await file_text(data, encoding)
    if _TMX.match(text):
        raise DocumentError(
            "The file is XML. A glossary is CSV or TSV, with a term and its translation a row."
        )
    rows = read_sheet(text, Pair(source, to))
    for row in rows:
        _check(row, entry_fault(row.source, row.translation) or term_fault(row.source, row.translation))
    return Glossary({row.source: row.translation for row in _agreeing(rows, str)})


def write_glossary(terms: Mapping[str, str]) -> bytes:
    return write_sheet([COLUMNS[:2], *terms.items()])


async def read_memory(
    data: bytes, *, source: str | None = None, to: str | None = None, encoding: str | None = None
) -> Memory:
    """From CSV, TSV or TMX. A marked row that nobody corrected is left out, and so translated again."""
    text = await file_text(data, encoding)
    rows = (read_tmx if _TMX.match(text) else read_sheet)(text, Pair(source, to))
    memory, corrected = Memory({}), []
    for row in (each._replace(level=each.level.lower()) for each in rows):
        if row.level not in ("", *LEVELS):
            _check(
                row, f"has the level {reprlib.repr(row.level)}. Write one of {', '.join(LEVELS)}, or none."
            )
        if not _is_uncorrected(row):
            _check(row, entry_fault(row.source, row.translation))
            corrected.append(row)
    for row in _agreeing(corrected, memory_key):
        memory.keep(row.source, _correction(row))
    return memory


def write_review(segments: Iterable[Reviewed], name: str, *, source: str, to: str) -> bytes:
    """CSV, TSV or TMX, as the file's `name` says. A sentence has one row, however often it occurs."""
    rows: dict[str, Row] = {}
    for segment in segments:
        key, reason = memory_key(segment.source), " ".join(segment.reasons)
        if segment.level != "ok":
            reason += f" [v1 {_checksum(segment.text)}]"
        if key and (key not in rows or LEVELS.index(segment.level) > LEVELS.index(rows[key].level)):
            rows[key] = Row("", one_line(segment.source), one_line(segment.text), segment.level, reason)
    return _write(rows.values(), name, source, to)


def write_memory(memory: Mapping[str, str], name: str, *, source: str, to: str) -> bytes:
    return _write([Row("", *entry, "ok") for entry in memory.items()], name, source, to)


def review_suffix(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix not in REVIEW_SUFFIXES:
        raise OptionError(f"Cannot write the review as {name}. Name a .csv, .tsv or .tmx file.")
    return suffix


def _write(rows: Iterable[Row], name: str, source: str, to: str) -> bytes:
    if (suffix := review_suffix(name)) == ".tmx":
        return write_tmx(rows, source, to)
    return write_sheet([COLUMNS, *(row[1:] for row in rows)], "\t" if suffix == ".tsv" else ",")


def _checksum(translation: str) -> str:
    """Of what a program that only opens and saves the file leaves as it is."""
    return f"{zlib.crc32(' '.join(one_line(translation).split()).encode(errors='replace')):08x}"


def _is_uncorrected(row: Row) -> bool:
    """Setting the level to "ok", or clearing it and the reason, approves a translation as it is."""
    found = _CHECKSUM.search(row.reason)
    if row.level == "ok" or not (row.level or found):
        return False
    is_copy = row.level == "kept" and memory_key(row.translation) == memory_key(row.source)
    return is_copy or not row.translation or bool(found and found[1].lower() == _checksum(row.translation))


def _correction(row: Row) -> Correction:
    if row.level in ("unsure", "doubtful") and not _CHECKSUM.search(row.reason):
        reason = f"The memory marks it as {row.level}. Set its level to ok once it is right."
        return Correction(row.translation, cast(Level, row.level), (reason,))
    return Correction(row.translation, may_be_the_models=row.level == "ok")


def _agreeing(rows: Iterable[Row], key: Callable[[str], str]) -> Iterator[Row]:
    seen: dict[str, Row] = {}
    for row in rows:
        first = seen.setdefault(key(row.source), row)
        if first.translation != row.translation:
            _check(row, f"has another translation than {first.place.lower()}. Delete one of them.")
        yield row


def _check(row: Row, fault: str | None) -> None:
    if fault:
        raise DocumentError(f"{row.place}, {reprlib.repr(row.source or row.translation)}, {fault}")
