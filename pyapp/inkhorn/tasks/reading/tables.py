"""Questions about several rows of an English table. A model reads one row, and cannot compare or add."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from inkhorn.languages.everyday_words import HIGHEST, LOWEST, SUMMING_WORDS
from inkhorn.tasks.reading.outline import Sentence
from inkhorn.tasks.reading.question import is_closed, is_light, stems_of, subject_of
from inkhorn.tasks.reading.terms import terms_of

_SUPERLATIVE = re.compile(
    rf"(?<!\bat )\b(?:{'|'.join(sorted([*HIGHEST, *LOWEST], key=len, reverse=True))})\b", re.IGNORECASE
)
_FIGURE = re.compile(r"([-−(]?)(\D*?)([-−]?)((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)(\D*?)\)?")
_COMPARISON = re.compile(r"\b(?:than|above|below|over|under|not|except|before|after|second|third)\b", re.I)


class Rows(NamedTuple):
    rows: list[Sentence]  # none if the table does not say
    cell: str | None = None  # the answer, where rules find it


class Table:
    def __init__(self, rows: Sequence[Sentence]) -> None:
        self._rows = rows
        self._headings = [set(terms_of(heading, "en")) for heading, _ in rows[0].cells]
        self._named = set[str]().union(*self._headings)

    @cached_property
    def _having(self) -> dict[str, set[int]]:
        """The rows that have each stem in a cell."""
        found: dict[str, set[int]] = {}
        for number, row in enumerate(self._rows):
            for term in terms_of(row.text, "en"):
                found.setdefault(term, set()).add(number)
        return found

    def look_up(self, question: str) -> Rows:
        """The rows that the question is about."""
        superlative = _SUPERLATIVE.search(question)
        if superlative and not self._holds(superlative[0]):
            return self._extreme(question, superlative[0].lower())
        subject = subject_of(question, "en")
        is_computed = any(term in stems_of(SUMMING_WORDS) and not self._holds(term) for term in subject)
        comparison = _COMPARISON.search(question)
        if is_computed or (comparison and not self._holds(comparison[0])):
            return Rows([])
        return Rows(self._matching(question, subject) or [])

    def _holds(self, words: str) -> bool:
        return all(term in self._named or term in self._having for term in terms_of(words, "en"))

    def _matching(self, question: str, subject: dict[str, list[str]]) -> list[Sentence] | None:
        """Those with all of the question's words that any cell has. None if it has no such word."""
        names = terms_of(" ".join(re.findall(r"(?<=\w )(?:[A-Z]\w+|\d[\w.,]*)", question)), "en")
        # In a closed question, all but the first name are what is to be confirmed.
        names = [each for each in names[:1] if each.isalpha()] if is_closed(question) else names
        if any(term in subject and not self._holds(term) for term in names):
            return []  # of someone or something else
        own = [term for term in subject if term in self._having and not is_light(term)]
        sets = [self._having[term] for term in [each for each in own if each not in self._named] or own]
        if not sets:
            related = (each for term in subject if term not in self._named for each in subject[term])
            sets = [self._having[each] for each in related if each in self._having][:1]
        if not sets:
            return None
        # "Does Tom work in Leeds?" is about Tom, wherever he works.
        found = set.intersection(*sets) or (sets[0] if is_closed(question) else set())
        return [self._rows[number] for number in sorted(found)]

    def _extreme(self, question: str, word: str) -> Rows:
        subject = subject_of(question, "en")
        matching = self._matching(question, subject)
        rows = self._rows if matching is None else matching
        rows = [row for row in rows if not stems_of(SUMMING_WORDS) & set(terms_of(_first_cell(row), "en"))]
        meant = subject | subject_of((HIGHEST | LOWEST)[word], "en")
        columns = {
            at: (len(heading & set(meant)), any(heading.intersection(each) for each in meant.values()))
            for at, heading in enumerate(self._headings)
            if _figures(rows, at)
        }
        best = [at for at, fit in columns.items() if any(fit) and fit == max(columns.values())]
        if best == [0] and "number" not in subject:  # "the biggest order" is not the last in its numbering
            best = [at for at in columns if at] or best
        if len(best) != 1 or _COMPARISON.search(question):
            return Rows([])
        figures = _figures(rows, best[0])
        extreme = (max if word in HIGHEST else min)(figure for _, figure in figures)
        found = [row for row, figure in figures if figure == extreme]
        if found[1:]:
            return Rows(found)
        asked = [at for at, each in enumerate(self._headings) if at != best[0] and each & set(subject)]
        if asked and (cell := found[0].cells[asked[0]][1]):
            return Rows(found, cell)
        wants_figure = re.match(rf"(?i)how\b|what\W+(?:\w+ )?the {word} (?!\w*ing\b)", question)
        names_column = self._headings[best[0]] & set(subject) or question.lower().startswith("how")
        return Rows(found, found[0].cells[best[0]][1] if wants_figure and names_column else _name(found[0]))


def is_about_several_rows(question: str) -> bool:
    is_sum = stems_of(SUMMING_WORDS).intersection(terms_of(question, "en"))
    return bool(is_sum or _SUPERLATIVE.search(question) or _COMPARISON.search(question))


def _figures(rows: Sequence[Sentence], column: int) -> list[tuple[Sentence, float]]:
    """Nothing, unless all of its cells that are filled hold a figure in one unit."""
    found, units = [], set()
    for row in rows:
        if (cell := row.cells[column][1]).strip("-–— "):
            if not (figure := _FIGURE.fullmatch(cell)):
                return []
            sign, before, inner_sign, digits, after = figure.groups()
            units.add((before.strip(), after.strip().removesuffix("s")))
            found.append((row, float(digits.replace(",", "")) * (-1 if sign or inner_sign else 1)))
    return found if len(units) == 1 else []


def _first_cell(row: Sentence) -> str:
    return row.text.partition(" | ")[0]


def _name(row: Sentence) -> str:
    """Its first cell of words."""
    return next((cell for cell in row.text.split(" | ") if not re.search(r"\d", cell)), _first_cell(row))


def find_tables(sentences: Sequence[Sentence]) -> dict[int, Table]:
    """By the index of each row."""
    groups: list[list[Sentence]] = []
    is_new = True
    for each in sentences:
        if each.cells:
            names = [name for name, _ in each.cells]
            if is_new or names != [name for name, _ in groups[-1][0].cells]:
                groups.append([])
            groups[-1].append(each)
        is_new = not each.cells and (is_new or each.kind != "prose")
    return {row.index: table for rows in groups for table in [Table(rows)] for row in rows}
