"""Names that can be told from other words with a capital: of people, products, firms, streets and authors."""

import re
from collections.abc import Iterator
from functools import cache

from inkhorn.languages.language import Language
from inkhorn.languages.proper_names import ALWAYS_NAMES, WORD_PRODUCTS
from inkhorn.languages.tables import LANGUAGES
from inkhorn.tasks.translation.facts.fact import Fact, numbers
from inkhorn.tasks.translation.facts.times import calendar_names

_NAME = r"[A-ZÀ-Þ][a-zß-ÿ]+(?:['-]?[A-Z][a-zß-ÿ]+)?"
_NAME_WORD = re.compile(rf"(?<![\w'-])(?:{_NAME}|GmbH|[A-Z]{{2,3}})(?!\w)")
_INNER_CAPITAL = re.compile(r"(?<![\w'-])(?:[ie]|[A-Z][a-z]+)(?:[A-Z][a-z]{2,})+(?!\w)")  # iPhone, PayPal
_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?"
_HAS_YEAR = re.compile(rf"{_YEAR}[),;:]")
_POSTCODE_LAST = re.compile(
    r"(?:(?:[A-ZÀ-Þ&][\w-]* ){1,4}(?:GmbH|AG|KG|SA|SAS|SARL|SL|SRL),? )?"
    r"(?P<street>.{5,60}?),? (?:[A-Z]{1,2}-)?\d{4,6} [A-ZÀ-Þ][\w-]+(?: (?:am |an der )?[A-ZÀ-Þ][\w-]+)?"
)
_SPEAKER = re.compile(r"([^\W\d_]+)(?: [A-Z][^\W\d_]*)?: +(?=[^\W\d_].*[.!?…]\W*$)")


def read_citations(text: str, language: Language) -> Iterator[Fact]:
    """Such as "(Brown and Green, 2019; Lee et al., 2020, p. 4)", and "Lee et al. (2020)"."""
    if "(" in text and _HAS_YEAR.search(text):
        for found in _citation(language).finditer(text):
            if found["first"].lower() not in calendar_names(language):
                yield Fact("name", found[0], found.span(), is_fragile=True)


def read_addresses(text: str, language: Language) -> Iterator[Fact]:
    """A letter to "Garden Street 14" does not arrive."""
    for found in re.finditer(rf"(?<![\w-])(?:{language.names.address or '(?!)'})", text):
        house = numbers(*re.findall(r"\d+", found[0]))  # on the other side, it may be read as a number
        yield Fact("name", found[0], found.span(), other_meanings=house, is_fragile=True)


def is_postal_address(text: str) -> bool:
    """A street and a town with its postcode, in any language that has a table. A firm may stand first."""
    found = _POSTCODE_LAST.fullmatch(text)
    streets = (each.names.address for each in LANGUAGES.values() if each.names.address)
    return found is not None and any(re.fullmatch(street, found["street"]) for street in streets)


@cache
def _citation(language: Language) -> re.Pattern[str]:
    author = rf"(?:{_NAME}|X\d+)"
    others = rf"(?:(?:, {author}){{0,6}},? (?:&|{language.names.citation_words or '&'}) {author}| et al\.?)"
    year = rf"{_YEAR}(?:(?:, pp?\. ?|: ?)[\d–-]+)?"
    return re.compile(
        rf"(?P<open>\()?(?<!\w)(?P<first>{author})"
        rf"(?(open)(?:{others},?|,) {year}(?:; {author}{others}?,? {year}){{0,9}}\)|{others} \({year}\))"
    )


def read_names(text: str, language: Language) -> Iterator[Fact]:
    if not language.names.titles:
        return
    spans = []
    for run in _capitalised_runs(text, language):
        if named := _name_in(run, text, language):
            spans.append((named[0].start(), named[-1].end()))
        elif language.names.honoured:
            spans += (word.span() for word in run if _is_known_name(word, run, text, language))
    spans += [
        found.span()
        for found in _INNER_CAPITAL.finditer(text)
        if not any(start <= found.start() < end for start, end in spans)
    ]
    yield from (Fact("name", text[slice(*span)], span) for span in spans)


def _capitalised_runs(text: str, language: Language) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for word in _NAME_WORD.finditer(text):
        gap = text[run[-1].end() : word.start()] if run else " "
        if gap != " " and not (gap == ". " and run[-1][0].lower() in language.names.titles):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _name_in(run: list[re.Match[str]], text: str, language: Language) -> list[re.Match[str]]:
    table = language.names
    small = [word[0].lower() for word in run]
    for place, word in enumerate(small[:-1]):
        if word in table.titles and run[place][0].istitle():
            following = small[place + 1]
            if _word_before(run[place], text) in table.determiners and language.numbers.compounds:
                return []  # "der Frau Blumen"
            return (
                [] if following in table.offices else run[place + 1 : place + 2 + (following in table.given)]
            )
    before = _word_before(run[0], text)
    is_first = not before
    if small[-1] in table.endings and len(run) > 1 + is_first:
        return run[is_first:]
    if _is_heading(text) or len(run) > 2 or before in table.determiners or not run[0][0].istitle():
        return []
    is_subject = table.after_person and re.compile(table.after_person).match(text, run[-1].end())
    return run if small[0] in table.given and (not is_first or is_subject) else []


def _is_known_name(word: re.Match[str], run: list[re.Match[str]], text: str, language: Language) -> bool:
    """Most words with a capital are rightly translated: countries, languages, offices and feasts."""
    table, small, before = language.names, word[0].lower(), _word_before(word, text)
    if small in ALWAYS_NAMES:
        return before not in table.honoured and word[0].istitle()
    if _is_heading(text) or not word[0].istitle():
        return False
    if small in WORD_PRODUCTS:
        return bool(before)
    is_person = re.compile(table.before_person).search(text, max(0, word.start() - 24), word.start())
    return bool(is_person) and len(run) == 1 and small not in calendar_names(language)


def _word_before(word: re.Match[str], text: str) -> str:
    """In lower case. It is empty at the start of a sentence or a quotation."""
    before = text[max(0, word.start() - 12) : word.start()].lower().split()
    return before[-1] if before and (before[-1][-1].isalnum() or before[-1][-1] == ",") else ""


def _is_heading(text: str) -> bool:
    """As "How to Mark a Page" is."""
    return text[-1].isalnum() and not re.search(r"\b[a-z]{4}", text)


def speaker_length(text: str, language: Language) -> int:
    """How much of the text's start is a label such as "BILL: "."""
    found = _SPEAKER.match(text)
    return found.end() if found and found[1].lower() in language.names.given and text[0].isupper() else 0
