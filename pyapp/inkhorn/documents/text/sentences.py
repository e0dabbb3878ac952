"""Sentence splitting in linear time.

sentencex knows each language's abbreviations. Its own splitter is quadratic, and leaves a quotation of
several sentences whole, of which a model then translates only one; so each full stop is judged here, by the
words beside it.
"""

import re
from collections.abc import Iterator
from functools import cache

from inkhorn.documents.text.protection import Span, protected_spans

_STOPS = ".!?…؟।։۔"
_WIDE_STOPS = "。！？"
_CLOSERS = "\"'”’»“)]」』"
_OPENERS = "\"'“‘«„([¿¡"
_BOUNDARY = re.compile(
    rf"(?<![{_STOPS}])(?P<stop>[{_STOPS}]++)(?P<closers>(?:[{re.escape(_CLOSERS)}]|\[\d+\]| »|</\w++>)*+)"
    r"(?:\s++|(?<=>)(?=<))"
    rf"|[{_WIDE_STOPS}]++[{re.escape(_CLOSERS)}]*+\s*+"
)
_LAST_WORD = re.compile(r"(?<![\w.'’])[\w.'’]*$")
_NEXT_WORD = re.compile(rf"[{re.escape(_OPENERS)}]*(\w*)")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_REACH = 24

# sentencex's English list has "me", "no", "man" and the like, so it cannot be trusted alone.
_NEVER_LAST = {"mr", "mrs", "ms", "dr", "prof", "e.g", "i.e", "vs", "v", "cf", "viz", "approx", "incl"}
_USUAL_FIRST = re.compile(
    r"A|An|And|After|Also|As|At|But|Do|For|He|Her|His|How|However|I|If|In|It|Its|My|Now|On|Our|Please|She|So"
    r"|That|The|Their|Then|There|These|They|This|We|What|When|Where|Who|Why|You|Your"
)


def split_sentences(text: str, language: str = "en") -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, language)]


def sentence_spans(text: str, language: str = "en") -> list[Span]:
    """Where each sentence of a paragraph starts and ends. Only white space lies between them."""
    spans = []
    start = len(text) - len(text.lstrip())
    for end in (*_boundaries(text, language), len(text)):
        if sentence := text[start:end].rstrip():
            spans.append((start, start + len(sentence)))
            start = end
    return spans


def ends_sentence(text: str) -> bool:
    return text.rstrip().rstrip(_CLOSERS).endswith(tuple(_STOPS + _WIDE_STOPS))


def starts_sentence(text: str) -> bool:
    """Whether the first word has a capital that only the start of an English sentence would give it."""
    word = text.partition(" ")[0]
    return word != "I" and _USUAL_FIRST.fullmatch(word) is not None


def has_sentence_end(text: str) -> bool:
    return _BOUNDARY.search(text + " ") is not None


def _boundaries(text: str, language: str) -> Iterator[int]:
    protected = iter(protected_spans(text))
    span = next(protected, None)
    for found in _BOUNDARY.finditer(text):
        while span and span[1] <= found.start():
            span = next(protected, None)
        if not (span and span[0] <= found.start()) and _is_boundary(text, found, language):
            yield found.end()


def _is_boundary(text: str, found: re.Match[str], language: str) -> bool:
    if not found["stop"]:
        return True
    before = _LAST_WORD.search(text[max(0, found.start() - _REACH) : found.start()])
    after = _NEXT_WORD.match(text, found.end(), found.end() + _REACH)
    assert before is not None and after is not None
    word, following = before[0].lstrip("'’"), after[1]
    goes_on = following[:1].islower() or following[:1].isdigit()
    if text.startswith((".", ",", ";", ":"), found.end()):
        return False
    if found["stop"] != "." or found["closers"]:
        # '"Why?" she asked' and 'well... maybe' go on; 'ok? see you' does not.
        is_pause = found["closers"] or found["stop"][-1] in ".…" or word.istitle()
        return not (is_pause and following[:1].islower())
    if word.lower() in _NEVER_LAST:
        return False
    if language == "en" and word.isalpha() and word.islower() and not goes_on:
        return True
    is_abbreviation = word.lower() in _abbreviations(language) or _DOTTED.fullmatch(word)
    if language != "en":
        return not (is_abbreviation or goes_on or (word.isdigit() and len(word) <= 2))
    if goes_on:
        return not (is_abbreviation or word.isdigit())
    if not is_abbreviation or word.islower() or word in ("No", "OK", "Ok"):
        return "." not in word or not is_abbreviation or bool(_USUAL_FIRST.fullmatch(following))
    return bool(_USUAL_FIRST.fullmatch(following)) and not text.startswith(".", after.end())


@cache
def _abbreviations(language: str) -> frozenset[str]:
    from sentencex import get_language_class  # imports all of its languages

    return frozenset(word.strip().lower() for word in get_language_class(language).abbreviations)
