"""Sheets of sources and their translations, as CSV or TSV, the way spreadsheets save and open them."""

import csv
import io
import re
import reprlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from inkhorn.documents.encoding import decode_text
from inkhorn.errors import DocumentError
from inkhorn.languages.codes import base_code, describe_language, known_code
from inkhorn.tasks.translation.cache import Level
from inkhorn.tasks.translation.entries import MOST_ENTRIES, one_line

LEVELS = get_args(Level)
COLUMNS = ("source", "translation", "level", "reason")
_HEADINGS = {
    "source": r"(?:source|original|src)(?: ?(?:text|term|segment|sentence|language)s?)?|terms?|words?|from"
    "|quelle|quelltext|ausgangstext|begriff|terme",
    "translation": r"(?:target|translated|tgt)(?: ?(?:text|term|segment|sentence|language)s?)?|translations?"
    "|to|übersetzung|ziel|zieltext|traduction|cible",
    "level": "level",
    "reason": "reasons?",
}
_SEPARATORS = "\t;,|"
_NAMED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_TITLE_ROWS = 10
_SAMPLE = 20_000  # characters, from which the separator is told
# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe comes first. Where
# semicolons separate cells, it starts one after each semicolon, whatever the file meant.
_CELL_START, _FORMULA = r'((?:^|;)[\s"]*+)', r"(?='*+[=+\-@＝＋－＠])"
# It would also save "1.200" as "1.2", and "5:30" as "05:30:00".
_NUMBER = r"(?='*+[$£€(.,]? ?\d[\d\s.,:/%$£€)-]*+$)"
_SPREADSHEET_ERROR = re.compile(r"#(?:NAME\?|VALUE!|REF!|N/A|WERT!|NOM\?|ERROR!)|Err:\d{3}")


class Row(NamedTuple):
    place: str  # "Row 3"
    source: str
    translation: str
    level: str = ""
    reason: str = ""


class Pair(NamedTuple):
    """The languages that a file is read for, where they are known."""

    source: str | None
    target: str | None

    def pick(self, codes: Sequence[str], subject: str) -> tuple[str, str]:
        """Of the languages that a file has, in its order, the source's and the translation's."""
        source, target = (each and base_code(each) for each in self)
        for wanted in filter(None, (source, target)):
            if wanted not in codes:
                raise DocumentError(
                    f"{subject} has {' and '.join(map(describe_language, codes))}, but this translation "
                    f"needs {describe_language(wanted)}. Use a file for that language."
                )
        others = [code for code in codes if code not in (source, target)]
        if len(others) < (source, target).count(None) or (not target and len(others) > 2 - bool(source)):
            raise DocumentError(f"{subject} has {', '.join(codes)}. Name the two languages to read.")
        return source or others.pop(0), target or others[0]


async def file_text(data: bytes, encoding: str | None) -> str:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise DocumentError(f"The file must be given as bytes, not {type(data).__name__}.")
    if bytes(data[:4]) in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        raise DocumentError("The file is a spreadsheet program's own. Save it as CSV.")
    return await decode_text(bytes(data), encoding)


def write_sheet(rows: Iterable[Sequence[str]], separator: str = ",") -> bytes:
    """With a byte order mark, without which Excel takes UTF-8 for its own code page."""
    output = io.StringIO()
    guarded = ([_guard(one_line(cell)) for cell in row] for row in rows)
    csv.writer(output, delimiter=separator).writerows(guarded)
    return output.getvalue().encode("utf-8-sig")


def _guard(cell: str) -> str:
    return re.sub(f"{_CELL_START}{_FORMULA}|^{_NUMBER}", r"\1'", cell)


def _unguard(cell: str) -> str:
    return re.sub(f"{_CELL_START}'{_FORMULA}|^'{_NUMBER}", r"\1", cell)


def read_sheet(text: str, pair: Pair) -> list[Row]:
    named = _NAMED_SEPARATOR.match(text)
    text = text[named.end() :] if named else text
    table = _cells(text, named[1] if named else max(_SEPARATORS, key=lambda each: _fit(text, each)))
    filled = [(number, cells) for number, cells in enumerate(table, 1) if any(cells)]
    for index, (number, cells) in enumerate(filled[:_TITLE_ROWS]):
        if columns := _header(cells, pair, f"Row {number}"):
            width = max(place for place, cell in enumerate(cells) if cell) + 1
            return [_row(*each, columns, width) for each in filled[index + 1 :] if each[1] != cells]
    filled = _below_title(filled)
    first = min((next(place for place, cell in enumerate(cells) if cell) for _, cells in filled), default=0)
    is_review = any(cells[first + 2 : first + 3] in ([level] for level in LEVELS) for _, cells in filled)
    columns = {name: first + place for place, name in enumerate(COLUMNS if is_review else COLUMNS[:2])}
    return [_row(*each, columns, first + len(columns)) for each in filled]


def _fit(text: str, separator: str) -> int:
    """How many rows it divides. Sentences have commas too, but then a space follows."""
    rows = csv.reader(io.StringIO(text[:_SAMPLE], newline=""), delimiter=separator)
    divided = (row for row in rows if sum(bool(cell.strip()) for cell in row) > 1)
    return sum(2 + (separator == "\t" or not any(cell.startswith(" ") for cell in row)) for row in divided)


def _cells(text: str, separator: str, quote: str = '"') -> list[list[str]]:
    table: list[list[str]] = []
    lines = io.StringIO(re.sub(r'(?<=")[ ]++(?=[\r\n]|\Z)', "", text), newline="")
    try:
        for cells in csv.reader(
            lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
        ):
            table.append([_unguard(one_line(cell)) for cell in cells])
            if len(table) > MOST_ENTRIES:
                raise DocumentError(f"The file has over {MOST_ENTRIES:,} rows, which is the limit. Split it.")
    except csv.Error as error:
        if separator == "\t" and quote == '"':  # many programs quote nothing in TSV
            return _cells(text, separator, quote="\0")
        raise DocumentError(
            f"Row {len(table) + 1} cannot be read ({error}). A cell that has a quotation mark must be in "
            'quotation marks, with its own doubled, as in "a ""big"" one".'
        ) from None
    return table


def _header(cells: Sequence[str], pair: Pair, place: str) -> dict[str, int] | None:
    """The columns that it names, by what they hold or by their language."""
    columns: dict[str, int] = {}
    languages: dict[str, int] = {}
    for column, cell in enumerate(cells):
        words = re.sub(r"\s*\(.*\)$|:$", "", cell.lower()).replace("_", " ")
        name = next((name for name, pattern in _HEADINGS.items() if re.fullmatch(pattern, words)), None)
        if name:
            columns.setdefault(name, column)
        elif code := known_code(cell):
            languages.setdefault(code, column)
    if "source" in columns and "translation" in columns:
        return columns
    if len(languages) > 1 and not {"en", *map(base_code, filter(None, pair))}.isdisjoint(languages):
        source, target = pair.pick(list(languages), place)
        return columns | {"source": languages[source], "translation": languages[target]}
    if len(languages) == 1 and len(lacking := {"source", "translation"} - {*columns}) == 1:
        [(code, column)], [name] = languages.items(), lacking
        wanted = pair.source if name == "source" else pair.target
        is_term = any(cell.lower() in ("to", "from") for cell in cells)  # as in "to,en" for French
        if not is_term and (wanted is None or code == base_code(wanted)):
            return columns | {name: column}
    return None


def _below_title(filled: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Without a header, only an empty row tells a title from a term that lacks its translation."""
    first = 0
    for index, (number, cells) in enumerate(filled[: min(_TITLE_ROWS, len(filled) - 1)]):
        if sum(map(bool, cells)) > 1:
            break
        if filled[index + 1][0] > number + 1:
            first = index + 1
    return filled[first:]


def _row(number: int, cells: Sequence[str], columns: dict[str, int], width: int) -> Row:
    if extra := [cell for cell in cells[width:] if cell]:
        raise DocumentError(
            f"Row {number} has a cell too many, {reprlib.repr(extra[0])}. Put quotation marks around a cell "
            "that has the separator in it, or name all columns in a header such as source,translation,note."
        )
    values = {name: cells[column] if column < len(cells) else "" for name, column in columns.items()}
    for value in filter(_SPREADSHEET_ERROR.fullmatch, values.values()):
        if values["source"] != values["translation"]:
            raise DocumentError(
                f"Row {number} has {value}: a spreadsheet took the cell for a formula. "
                "Type it again with an apostrophe in front."
            )
    return Row(f"Row {number}", **values)
