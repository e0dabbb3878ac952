"""Tell the cells of prose from ids, codes, names, numbers and dates. A column's header and values decide."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from inkhorn.documents.formats.fields import has_words
from inkhorn.documents.formats.structure import is_json

Kind = Literal["prose", "names", "codes"]
Row = Mapping[int, str]  # its texts by their columns, in order. Empty ones may be left out.

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
_DATE = (
    rf"(?=.*\d)(?:[\W\d_]|{_MONTH}|{_DAY}|(?<=\d)(?:st|nd|rd|th|[tz])|of|at"
    r"|[ap]\.?m|utc|(?-i:[A-Z]{2,3}T))++"
)
_VALUE = re.compile(
    rf"(?i:{_DATE}|true|false|null|none|nil|nan|n/?a|#[a-z/\d]+[!?]?)"
    r"|[\W\d]*\d ?(?i:[^\W\d]{1,2}|lbs|min|sec|hrs|pcs|kwh|mph|km/h)\.?"  # 12 kg
    r"|(?=\S*(?:\d|_|\w[.:/\\]\w|[a-z][A-Z]))\S+|[A-Z]{1,3}"  # AB-12, userName, USD
    r"|(?=.*\d)(?!.*[A-Z]{4})[A-Z\W\d]+"  # SW1A 1AA, EUR 12.50
)
# "Yes/No", unlike a time zone
_CHOICE = re.compile(
    r"(?!(?:Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Canada|Etc|Europe|Indian|Pacific)/)"
    r"[A-Z][a-z]+(?:/[A-Z]?[a-z]+)+"
)
_CODE_HEADER = re.compile(
    r"(?:.* )?(?:id|uuid|guid|key|code|sku|isbn|ean|slug|handle|ref|url|uri|link|path|file|filename|e ?mail"
    r"|username|login|password|token|hash|locale|time ?zone|currency|symbol|ticker|identifier)s?"
)
_NAME_HEADER = re.compile(
    r"first|last|(?:.* )?(?:(?:first|last|full|middle|given|family|sur|fore|nick|user|vor|nach) ?name|by|who"
    r"|(?:author|owner|customer|client|contact|person|employee|student|assignee"
    r"|reporter|manager|speaker|artist|player|user|member|reviewer|sender|recipient|company|organi[sz]ation"
    r"|vendor|supplier|manufacturer|brand|publisher"
    r"|team|city|town|street|address|county)(?: name)?(?: line)?(?: \d)?)"
)
_PROSE_HEADER = re.compile(
    r"(?:.* )?(?:text|title|description|comment|note|message|label|summary|subject|question|answer"
    r"|review|caption"
    r"|headline|remark|feedback|task|word|term|phrase|(?:product|item|category|dish|course|task)(?: name)?)s?"
)
_KEY = re.compile(r"[a-z][a-z-]*|[A-Z]{4,6}")
_PARTICLES = frozenset(("de", "van", "von", "der", "da", "di", "la", "le", "del", "bin", "al"))
_ROWS_ABOVE_HEADER = 20
_SAMPLE = 300  # cells of a column
_LONGEST_VALUE = 200  # characters


class Verdict(NamedTuple):
    row: int  # from 0, as is the column
    column: int
    reason: str = ""  # why it is kept, if it is
    kind: Kind = "prose"  # its column's, if that is why


def judge_cells(rows: Sequence[Row]) -> Iterator[Verdict]:
    """A verdict on each cell that has words, in the order of the file."""
    top, has_header = _find_top(rows)
    samples: defaultdict[int, list[str]] = defaultdict(list)
    for row in rows[top + has_header :]:
        for column, cell in row.items():
            if cell and len(samples[column]) < _SAMPLE:
                samples[column].append(cell.strip()[:_LONGEST_VALUE])
    headers = rows[top] if has_header else {}
    kinds = {column: _kind(headers.get(column, ""), values) for column, values in samples.items()}
    for index, row in enumerate(rows):
        # A title above the table, or a note below it, is in no column.
        is_apart = index < top or (len(samples) > 1 and _filled(row) == 1 and _is_sentence(row.get(0, "")))
        for column, cell in row.items():
            value = cell.strip()
            if not _has_prose(value):
                continue
            if value.startswith("=") or is_json(value):
                yield Verdict(index, column, "formulas and JSON data")
            elif has_header and index == top:
                is_key = value.islower() and _KEY.fullmatch(value) is not None
                yield Verdict(index, column, "headers that a program may look for" * is_key)
            elif is_apart or kinds.get(column, "prose") == "prose" or _is_sentence(value):
                yield Verdict(index, column)
            else:
                yield Verdict(
                    index, column, f"the {kinds[column]} in column {column_name(column)}", kinds[column]
                )


def column_name(column: int) -> str:
    return (column_name(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _has_prose(value: str) -> bool:
    if not re.search(r"[^\W\d_]", value):
        return False
    # Scripts without spaces make one word of a sentence.
    is_value = len(value) <= _LONGEST_VALUE and max(value) < "\u2e80" and _VALUE.fullmatch(value)
    if is_value and _CHOICE.fullmatch(value):
        return True
    return not is_value and (value[:2].isalpha() or has_words(value[:2000]) or is_json(value))


def _is_sentence(value: str) -> bool:
    return sum(word.islower() and word not in _PARTICLES for word in value.split(maxsplit=20)) >= 3


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.values())


def _find_top(rows: Sequence[Row]) -> tuple[int, bool]:
    """The first row of the table itself, and whether that is a header."""
    filled = [(index, count) for index, row in enumerate(rows[:_SAMPLE]) if (count := _filled(row))]
    widest = max((count for _, count in filled[: _ROWS_ABOVE_HEADER + 1]), default=0)
    top = next((index for index, count in filled if count > widest / 2), 0)
    values = [cell.strip() for cell in rows[top].values()]
    is_data = any(
        re.fullmatch(r"(?!(?:19|20)\d\d$)[\W\d]*\d", value[:_LONGEST_VALUE]) or value.endswith((".", "!"))
        for value in values
        if value.lower() not in ("no.", "nr.")
    )
    is_named = any(
        _CODE_HEADER.fullmatch(name) or _NAME_HEADER.fullmatch(name) for name in map(_words, values)
    )
    return top, len(filled) > 1 and (not is_data or (is_named and not any(map(str.isdigit, values))))


def _words(header: str) -> str:
    """Of "FirstName" and "first_name" alike: "first name"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z\d])|[\W_]+", " ", header[:_LONGEST_VALUE])
    return spaced.strip().lower()


def _kind(header: str, values: Sequence[str]) -> Kind:
    name = _words(header)
    if _CODE_HEADER.fullmatch(name):
        return "codes"
    if _NAME_HEADER.fullmatch(name):
        return "names"
    if _PROSE_HEADER.fullmatch(name):
        return "prose"
    worded = [value for value in values if _has_prose(value)]
    if all(_KEY.fullmatch(value) for value in worded):
        return "codes"
    is_name = name.rpartition(" ")[2] in ("name", "names", "nom", "nombre", "nome")
    names = sum(_is_capitalised(value, 1 if is_name else 2) for value in worded)
    # "In Progress" comes again and again, as the names of people do not.
    is_varied = is_name or len(set(worded)) > len(worded) / 2
    return "names" if names > 0.7 * len(worded) and is_varied else "prose"


def _is_capitalised(value: str, least: int) -> bool:
    words = [word for word in re.findall(r"[^\W\d_][\w'’-]*", value) if word not in _PARTICLES]
    return len(words) >= least and all(word[0].isupper() for word in words) and value[-1] not in "!?"
