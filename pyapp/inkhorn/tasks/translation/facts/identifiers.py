"""Identifiers that look like quantities: "DE 232 446 240", "Kundennummer 12.345.678", "1601.03642v1"."""

import re
from collections.abc import Iterator
from functools import cache

from inkhorn.documents.text.protection import Span
from inkhorn.languages.cldr import fold
from inkhorn.languages.language import Language
from inkhorn.tasks.translation.facts.codes import read_code
from inkhorn.tasks.translation.facts.fact import Fact, blank
from inkhorn.tasks.translation.facts.units import CURRENCY_CODES, currency_before, unit_after

_START, _END = r"(?<![\w.,:/+-])", r"(?!\w|[.,:/]\d)"
_VAT_PREFIX = "ATU?|BE|BG|CHE|CY|CZ|DE|DK|EE|EL|ES|FI|FR|GB|HR|HU|IE|IT|LT|LU|LV|MT|NL|NO|PL|PT|RO|SE|SI|SK"
_GROUPS = r"(?:\d{1,4}(?:\.\d{3})++(?:[./-]\d++)*+|\d++(?:[/-]\d++)*+(?: (?:[A-Z] )?\d++(?:[/-]\d++)*+)++)"
_LABELS_ANYWHERE = r"iban|bic|isbn|issn|ean|imei|pin|id|siren|siret|tel|fax"
_SHAPES = (
    # An IBAN. A sentence in capitals has been put in lower case.
    r"[A-Za-z]{2}\d\d (?:[A-Za-z]{4} )?\d[A-Z\d]{3}(?: (?:[A-Z\d]{4}|\d[a-z\d]{3})\b){1,6}"
    r"(?: \d[A-Z\d]{0,2})?",
    rf"(?:{_VAT_PREFIX})[ -]?(?=(?:[ .]?\d){{8}}){_GROUPS}",
    r"(?<!\d )(?:\+[1-9]\d{0,2}(?: ?\(\d{1,4}\))?|0\d{2,5}|\(0\d{1,5}\))(?=(?:[ /-]{0,3}\d){5})"  # a phone
    r"(?:(?: ?[/-] ?| )\d++)++",
    r"(?i:arxiv|doi|abs/):? ?\d++\.\d{4,}+(?:v\d++|/[\w./-]*\w)?",
    r"\d++(?:\.\d++)++(?![xXeEh]\d|[cdkm]?m[23])[A-Za-z]{1,5}\d++(?:\.\d++)*+",  # 2.1rc3, but not 1.5x2
)
_AFTER_COLON = r"(?<=[^\W\d]:)\d++\.\d{4,}+"
_RUN = re.compile(rf"{_START}(?<!\d )\d++(?: \d++){{2,}}+{_END}")
# A year may stand before it: "2019 150 000 people came".
_ONE_NUMBER = re.compile(r"(?:(?:1[5-9]|20)\d\d )?[1-9]\d{0,2}(?: \d{3})+")
_FEWEST_DIGITS = 6  # of a run that nothing else marks as an identifier
_AFTER_LETTERS = re.compile(
    rf"{_START}(?!(?i:{CURRENCY_CODES}|rs|s?fr|kr|ca|ph)\d)([A-Za-z]+[a-z])\d++(?:\.\d++)++{_END}"
)


def read_identifiers(text: str, language: Language) -> Iterator[Fact]:
    """A model never sees them. With a unit or a currency, the same digits are a quantity."""
    folded, unread = fold(text), text
    for start, end in _candidates(text, folded, language):
        is_measured = currency_before(folded, start) or unit_after(folded, end, language)
        if not is_measured and "\0" not in unread[start:end]:
            unread = blank(unread, (start, end))
            yield read_code(text, (start, end), language)._replace(is_fragile=True)


def _candidates(text: str, folded: str, language: Language) -> Iterator[Span]:
    for shape in _SHAPES:
        yield from (found.span() for found in re.finditer(f"{_START}(?:{shape}){_END}", text))
    yield from (found.span(1) for found in _labelled(language).finditer(text))
    yield from (found.span() for found in re.finditer(_AFTER_COLON + _END, text))
    for run in _RUN.finditer(folded):
        if not _ONE_NUMBER.fullmatch(run[0]) and len(run[0].replace(" ", "")) >= _FEWEST_DIGITS:
            yield run.span()
    small_words = language.own_function_words | language.shared_function_words | language.first_words
    for found in _AFTER_LETTERS.finditer(text):
        if found[1].lower() not in small_words:  # a space is missing in "of2.5"
            yield found.span()


@cache
def _labelled(language: Language) -> re.Pattern[str]:
    table = language.numbers
    label = "|".join(filter(None, [table.id_labels, _LABELS_ANYWHERE]))
    link = rf"\.? ?:? ?(?:(?:{table.id_links or '(?!)'}) )?"
    prefix = rf"(?:(?!{CURRENCY_CODES})[A-Z]{{1,3}}[ -]?)?"
    return re.compile(rf"(?<!\w)(?i:(?:{label}){link})({prefix}{_GROUPS}){_END}")
