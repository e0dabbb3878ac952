"""Names that can be told from other words with a capital: of people, firms, streets and cited authors."""

import re
from collections.abc import Iterator
from functools import cache

from inkhorn.languages.language import Language
from inkhorn.tasks.translation.facts.fact import Fact
from inkhorn.tasks.translation.facts.times import calendar_names

_NAME = r"[A-ZÀ-Þ][a-zß-ÿ]+(?:['-]?[A-Z][a-zß-ÿ]+)?"
_NAME_WORD = re.compile(rf"(?<![\w'-])(?:{_NAME}|GmbH|[A-Z]{{2,3}})(?!\w)")
_YEAR = r"(?:1[5-9]|20)\d\d[a-z]?"
_HAS_YEAR = re.compile(rf"{_YEAR}[),;:]")
_SPEAKER = re.compile(r"([^\W\d_]+)(?: [A-Z][^\W\d_]*)?: +(?=[^\W\d_].*[.!?…]\W*$)")


def read_citations(text: str, language: Language) -> Iterator[Fact]:
    """Such as "(Brown and Green, 2019; Lee et al., 2020, p. 4)", and "Lee et al. (2020)"."""
    if "(" in text and _HAS_YEAR.search(text):
        for found in _citation(language).finditer(text):
            if found["first"].lower() not in calendar_names(language):
                yield Fact("name", found[0], found.span(), is_fragile=True)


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
    if language.names.titles:
        for run in _capitalised_runs(text, language):
            if named := _name_in(run, text, language):
                span = named[0].start(), named[-1].end()
                yield Fact("name", text[slice(*span)], span)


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
            return (
                [] if following in table.offices else run[place + 1 : place + 2 + (following in table.given)]
            )
    before = text[max(0, run[0].start() - 12) : run[0].start()].lower().split()
    is_first = not before or not (before[-1][-1].isalnum() or before[-1][-1] == ",")
    if small[-1] in table.endings and len(run) > 1 + is_first:
        return run[is_first:]
    is_heading = text[-1].isalnum() and not re.search(r"\b[a-z]{4}", text)  # "How to Mark a Page"
    if (
        not is_heading
        and small[0] in table.given
        and len(run) <= 2
        and not (is_first or before[-1] in table.determiners)
    ):
        return run if run[0][0].istitle() else []
    return []


def speaker_length(text: str, language: Language) -> int:
    """How much of the text's start is a label such as "BILL: "."""
    found = _SPEAKER.match(text)
    return found.end() if found and found[1].lower() in language.names.given and text[0].isupper() else 0
