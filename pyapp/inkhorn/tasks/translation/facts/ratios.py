"""Fractions and ratios whose terms have separators. In German, a copied "1/10,000" is a tenth."""

import re
from collections.abc import Iterator

from inkhorn.languages.cldr import fold
from inkhorn.languages.language import Language
from inkhorn.tasks.translation.facts.codes import is_label, may_be_label
from inkhorn.tasks.translation.facts.fact import Fact, numbers
from inkhorn.tasks.translation.facts.notation import convert_quantity, read_quantity

# A space parts the thousands only of a round term: "at 12:30 100 people left".
_TERM = r"(?:\d{1,3}(?: \d{3}){0,3} 000(?!\d)|\d++(?:[.,']\d{1,3}+)*+)"
_RATIO = re.compile(rf"(?<![\w.,:/]){_TERM}(?:[:/]{_TERM})++(?!\d|[.,:/]\d)")
_NO_RATIO = re.compile(r"[\d:/]+|.*/(?:19|20)\d\d|(?:\d+:)+\d\d[.,]\d\d?")  # a law's number, a lap's time


def read_ratios(text: str, language: Language) -> Iterator[Fact]:
    for found in _RATIO.finditer(fold(text)):
        terms = re.split("[:/]", found[0])
        values = [value for term in terms if (value := read_quantity(term, language)) is not None]
        if len(values) < len(terms) or _NO_RATIO.fullmatch(found[0]):
            continue
        span = found.span()
        may_name = language.numbers.labels and "." in terms[0]  # "sections 4.1/4.2"
        if not (may_name and (is_label(text, span, None, language) or may_be_label(text, span, language))):
            yield Fact("ratio", tuple(values), span, other_meanings=numbers(*values), is_fragile=True)


def convert_ratio(written: str, source: Language, target: Language) -> str:
    return re.sub("[^:/]+", lambda term: convert_quantity(term[0], source, target), written)
