"""Sentence splitting in linear time.

sentencex knows each language's abbreviations. Its own splitter is quadratic, and leaves a quotation of
several sentences whole, of which a model then translates only one; so each full stop is judged here, by the
words beside it.
"""

import re
from collections.abc import Iterator
from functools import cache

from inkhorn.documents.text.protection import Span, protected_spans
from inkhorn.languages.codes import base_code
from inkhorn.languages.language import words
from inkhorn.languages.scripts import MARKS, is_joining
from inkhorn.languages.tables import find_language

_STOPS = ".!?…։\u037e"
_SURE_STOPS = "。｡！？؟۔।॥።፧။។"  # they end nothing but sentences, and need no space
_CLOSERS = "\"'”’»“‘«›‹)]」』）】》"
_OPENERS = "\"'“‘«»„‚([¿¡"
_BOUNDARY = re.compile(
    rf"(?<![{_STOPS}])(?P<stop>[{_STOPS}]++|(?<=[ά-ώ]);)"  # a Greek question ends in a semicolon
    rf"(?P<closers>(?:[{re.escape(_CLOSERS)}]|\[\d+\]|\s»(?!\w)|</\w++>)*+)"
    r"(?:\s++|(?<=>)(?=<)|(?<=[!?])(?=[^\x00-\u3040]))"
    rf"|[{_SURE_STOPS}]++[!?]*+(?:[”’»)\]」』）】》]|[\"'](?!\w))*+\s*+"
)
_QUOTING_PARTICLES = (
    "と",
    "って",
    "，",
    "、",
)  # they carry on after a quotation
_LAST_WORD = re.compile(rf"(?<![\w.'’{MARKS}])[\w.'’{MARKS}]*$")
_NEXT_WORD = re.compile(rf"(?:«\s|[{re.escape(_OPENERS)}])*(\w*)")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
_ROMAN = re.compile(r"[IVX]{2,5}")
_DOTTED_ORDINALS = words("bs cs da de et fi hr hu is lv no pl sk sl sr tr")  # "am 3. Mai"
_REACH = 24

# sentencex's English list has "me", "no", "man" and the like, so it cannot be trusted alone.
_NEVER_LAST = {"mr", "mrs", "ms", "dr", "prof", "e.g", "i.e", "vs", "v", "cf", "viz", "approx", "incl"}
# On that list too, but before a capital these are whole words, names or the end of a date.
_LAST_BEFORE_CAPITAL = words(
    "no ok man ken bart ida penn jan feb mar apr may jun jul aug sep sept oct nov dec"
)
_STREETS = ("str", "pl")  # "Gartenstr. 14" and "Marktpl. 3", in a text of any language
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
    for end in (*_boundaries(text, base_code(language)), len(text)):
        if sentence := text[start:end].rstrip():
            spans.append((start, start + len(sentence)))
            start = end
    return spans


def ends_sentence(text: str) -> bool:
    return text.rstrip().rstrip(_CLOSERS + " \xa0\u202f").endswith(tuple(_STOPS + _SURE_STOPS))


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
        is_quoted = found[0].rstrip()[-1] in _CLOSERS
        return not (is_quoted and text.startswith(_QUOTING_PARTICLES, found.end()))
    before = _LAST_WORD.search(text[max(0, found.start() - _REACH) : found.start()])
    after = _NEXT_WORD.match(text, found.end(), found.end() + _REACH)
    assert before is not None and after is not None
    word, following = before[0].lstrip("'’"), after[1]
    goes_on = following[:1].islower() or following[:1].isdigit()
    if text.startswith((".", ",", ";", ":"), found.end()):
        return False
    if found["stop"] == ";":
        return following[:1].isupper()
    if found["stop"] != "." or found["closers"]:
        # '"Why?" she asked' and 'well... maybe' go on; 'ok? see you' does not.
        is_pause = found["closers"] or found["stop"][-1] in ".…" or word.istitle()
        return not (is_pause and following[:1].islower())
    if word.lower() in _NEVER_LAST or (following[:1].isdigit() and word.lower().endswith(_STREETS)):
        return False
    if language != "en":
        return _ends_other_sentence(word, following, language)
    if word.isalpha() and word.islower() and not goes_on:
        return True
    is_abbreviation = word.lower() in _abbreviations(language) or _DOTTED.fullmatch(word)
    if goes_on:
        return not (is_abbreviation or word.isdigit())
    if not is_abbreviation or word.islower() or word.lower() in _LAST_BEFORE_CAPITAL:
        return "." not in word or not is_abbreviation or bool(_USUAL_FIRST.fullmatch(following))
    return bool(_USUAL_FIRST.fullmatch(following)) and not text.startswith(".", after.end())


def _ends_other_sentence(word: str, following: str, language: str) -> bool:
    """Whether a full stop between these words does, in another language than English."""
    if following[:1].islower():
        return False
    table, word = find_language(language), word.replace("’", "'").rpartition("'")[2]
    if word.lower() in table.abbreviations:
        return False
    if word.isdigit() or _ROMAN.fullmatch(word):
        is_open = (len(word) <= 3 and language in _DOTTED_ORDINALS) or len(word) == 1
    else:
        is_initial = len(word) == 1 and word.isalpha() and not is_joining(word)
        is_open = is_initial or word.lower() in _abbreviations(language) or bool(_DOTTED.fullmatch(word))
    if following[:1].isdigit():  # "am 3. 5. 2027", "Anl. 2"
        return not (is_open or word[-1:].isdigit() or (len(word) < 5 and not is_joining(word[-1:])))
    # A small word has a capital only where it starts a sentence.
    small_words = table.own_function_words | table.shared_function_words | table.first_words
    return not is_open or (len(following) > 1 and following.lower() in small_words and word != "M")


@cache
def _abbreviations(language: str) -> frozenset[str]:
    from sentencex import get_language_class  # imports all of its languages

    known = get_language_class(language)
    if language != "en" and known is get_language_class("en"):  # its fallback, with "man", "ok" and "sen"
        return frozenset(("st", "jr", "inc", "ltd", "co", "corp", "etc", "nr", "tel", "ca"))
    return frozenset(word.strip().lower() for word in known.abbreviations)
