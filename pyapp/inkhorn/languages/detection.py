"""Which language a text is in.

The classifier names a language for any letters, be they names or code. So only prose is shown to it, and a
language in Latin letters other than English has to show in the words that cannot be names.
"""

import math
import re
import reprlib
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from inkhorn.errors import OptionError
from inkhorn.languages.capitalised import CAPITALISED
from inkhorn.languages.classifier import log_likelihoods
from inkhorn.languages.codes import DETECTABLE, base_code
from inkhorn.languages.language import words
from inkhorn.languages.scripts import size_in_letters
from inkhorn.languages.tables import find_language

UNKNOWN = "und"
_SAMPLES, _SAMPLE_LENGTH = 24, 240  # of a long text
_LEAST_PIECE = 60  # characters; shorter sentences are judged together
_LEAST_SENTENCE = 12  # characters; a shorter one is never foreign

# Evidence is in nats over the root of the length in bytes, the scale on which py3langid is calibrated.
_WIDESPREAD = words("ar de en es fr hi id it ja ko nl pl pt ro ru sv tr uk zh")
_HEAD_START = 5.0  # nats, for those: a few words of Spanish may be Galician too, but seldom are
_CONVINCING = 3.5  # over English, or over the language of the text around
_OVER_OTHERS = 0.5
_OVER_CURRENT = 1.5
_IN_NAMES = words("al bin da das de del della den der di dos du el ibn la las le los ten ter van von zu")
_NO_NAMES = frozenset[str]().union(*CAPITALISED.values())
_BEFORE_NAME = words("attn cc contact dear hello hi name regards sincerely thanks")
_LONGEST_NAME = 24  # letters

_CODE = re.compile(
    r"`[^`\n]*`|<[^<>\n]*>|\{[^{}\n]*\}"
    r"|(?<![!-~])[!-~]*?(?:[@/\\_=|#$%&{}<>]|\w\.[a-z]{2}|\w\(|[a-z][A-Z]|[a-zA-Z]\d)[!-~]*"
)
_LATIN_LETTERS = r"A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u02af\u1e00-\u1eff"
_LATIN_WORD = re.compile(rf"[{_LATIN_LETTERS}]+(?:['’-][{_LATIN_LETTERS}]+)*")
_OTHER_WORD = re.compile(r"[\u0370-\u1dff\u1f00-\u1fff]{3,}|[\u3040-\ud7af\ufb1d-\ufdff\ufe70-\ufefc]+")
# The small words of an address, and of a name such as "Ursula von der Leyen".
_IN_LONG_NAME = re.compile(
    r"\b(?:(?i:allée|avenida|avenue|boulevard|calle|chemin|impasse|paseo|piazza|place|plaza|quai|rua|rue|via)"
    r" (?:(?:d[aeiou]s?|del|della|dei|l[ae]s?|los) )*(?:[dl]['’])?"
    r"|(?:v[ao]n de[nr]|de l[ao]s?|van) )(?=[A-ZÀ-Þ][a-zß-ÿ])"
)
_SENTENCE = re.compile(r"[^\n.!?。！？]+[.!?。！？]*\s*")


class _Prose(NamedTuple):
    text: str
    plain_words: tuple[str, ...] | None  # those that are no names; None in another script than Latin


async def detect_language(text: str) -> str | None:
    """The code of the language that most of a text is in, such as "de", or None if it cannot be told."""
    if not isinstance(text, str):
        raise OptionError(f"text must be a string, not {reprlib.repr(text)}.")
    return language_of(text)


def language_of(text: str | Sequence[str], current: str | None = None) -> str | None:
    """Of a text, or of its paragraphs. The `current` language stays until another is clearly likelier."""
    current = current and base_code(current)
    votes: Counter[str] = Counter()
    attested = set()
    for prose in _pieces(text):
        guess, is_sure = _judge(prose, current)
        votes[guess] += size_in_letters(prose.text) * (3 if is_sure else 1)
        if is_sure:
            attested.add(guess)
    return max(sorted(attested), key=votes.__getitem__, default=None)


def rank_languages(text: str) -> dict[str, float]:
    """Probabilities, best first, which sum to 1 with that of `UNKNOWN`. A mixed text gives shares."""
    shares: defaultdict[str, float] = defaultdict(float)
    pieces = list(_pieces(text))
    total = sum(size_in_letters(prose.text) for prose in pieces)
    for prose in pieces:
        odds = {code: math.exp(evidence) for code, evidence in _evidence(prose.text).items()}
        weight = size_in_letters(prose.text) / total / sum(odds.values())
        for code, each in odds.items():
            shares[code] += each * weight
    ranked = {
        code: shares[code] for code in sorted(shares, key=lambda code: -shares[code]) if shares[code] >= 0.01
    }
    return ranked | {UNKNOWN: max(0.0, 1 - sum(ranked.values()))}


@lru_cache(4096)
def foreign_language(sentence: str, language: str) -> str | None:
    """The language of a sentence, if it clearly is not in the language of its text."""
    language, prose = base_code(language), _prose(sentence[: 2 * _SAMPLE_LENGTH])
    if language not in DETECTABLE or prose is None or size_in_letters(prose.text) < _LEAST_SENTENCE:
        return None
    lead = -_evidence(prose.text)[language]
    if lead < _OVER_CURRENT:
        return None
    guess, is_sure = _judge(prose, None)
    if prose.plain_words is None:
        is_in_kanji = (guess, language) == ("zh", "ja")
        return guess if lead >= _CONVINCING and not is_in_kanji else None
    return guess if is_sure and len(prose.plain_words) > 1 and _shows(prose, guess, language) else None


@lru_cache(256)
def _judge(prose: _Prose, current: str | None) -> tuple[str, bool]:
    """The likeliest language, and whether the text shows it."""
    evidence = _evidence(prose.text)
    best, second = sorted(evidence, key=evidence.__getitem__, reverse=True)[:2]
    if current and current != "en" and -evidence.get(current, -math.inf) < _OVER_CURRENT:
        best = current
    if prose.plain_words is None:
        return best, True
    is_clear = best == current or -evidence[second] >= _OVER_OTHERS or len(prose.text) > _LEAST_PIECE
    if best == "en" or _shows(prose, best, "en"):
        return best, is_clear
    if _has_function_word(prose, "en") and _lead(" ".join(prose.plain_words), best, "en") < 1:
        return "en", True  # with foreign names
    return best, False


def _shows(prose: _Prose, language: str, rival: str) -> bool:
    """Whether the words that are no names settle it between two languages."""
    plain = prose.plain_words or ()
    telling = {word for word in plain if len(word) > 1}
    if telling <= _IN_NAMES or (lead := _lead(" ".join(plain), language, rival)) < 1:
        return False
    if _has_function_word(prose, rival) or language not in _WIDESPREAD:
        needed = _CONVINCING * 1.5
    elif _has_function_word(prose, language):
        needed = _CONVINCING / 2
    elif len(telling) == 2 and prose.text.isascii():  # one of them may be a name
        needed = _CONVINCING * 1.5
    else:
        needed = _CONVINCING if len(telling) > 1 else math.inf
    return (lead + _lead(prose.text, language, rival)) / 2 >= needed


def _has_function_word(prose: _Prose, language: str) -> bool:
    """Or another that only this language has."""
    plain = {re.sub("^[cdjlmns]['’]", "", word) for word in prose.plain_words or ()}  # "c'est"
    return bool(
        plain & find_language(language).own_function_words or plain & CAPITALISED.get(language, set())
    )


def _lead(text: str, one: str, other: str) -> float:
    evidence = _evidence(text)
    return evidence[one] - evidence[other]


@lru_cache(64)
def _evidence(text: str) -> Mapping[str, float]:
    """For each language, against the likeliest, which has 0."""
    scores = {
        code: each + _HEAD_START * (code in _WIDESPREAD) for code, each in log_likelihoods(text).items()
    }
    # Without a letter that only Ukrainian has, a few words are more often Russian.
    if len(text) < _LEAST_PIECE and not re.search("[ґєії]", text):
        scores["uk"] -= _HEAD_START / 2
    best, scale = max(scores.values()), math.sqrt(len(text.encode()))
    return {code: (score - best) / scale for code, score in scores.items()}


def _pieces(text: str | Sequence[str]) -> Iterator[_Prose]:
    """The prose of samples from all over the text, about a sentence at a time."""
    text = text if isinstance(text, str) else "\n".join(text)
    if len(text) > _SAMPLES * _SAMPLE_LENGTH:
        starts = range(0, len(text) - _SAMPLE_LENGTH, len(text) // _SAMPLES)
        text = "\n".join(text[start : start + _SAMPLE_LENGTH] for start in starts)
    pieces = [""]
    for sentence in _SENTENCE.findall(_CODE.sub(" ", text)):
        if len(pieces[-1]) >= _LEAST_PIECE:
            pieces.append("")
        pieces[-1] += sentence
    if len(pieces) > 1 and len(pieces[-1]) < _LEAST_PIECE // 2:
        pieces[-2:] = ["".join(pieces[-2:])]
    return filter(None, map(_prose, pieces))


@lru_cache(256)
def _prose(text: str) -> _Prose | None:
    text = unicodedata.normalize("NFC", _CODE.sub(" ", text).encode(errors="replace").decode())
    latin, other = _LATIN_WORD.findall(text), "".join(_OTHER_WORD.findall(text))
    is_mostly_other = other and size_in_letters(other) >= sum(len(word) for word in latin if word.islower())
    if is_mostly_other and not _is_english_with_name(text, latin, other):
        return _Prose(" ".join(_LATIN_WORD.sub(" ", text).lower().split()), None)
    if not latin:
        return None
    short = [word.lower() for word in latin if 1 < len(word) < 4]
    if text.isupper() and len(short) >= max(2, len(latin) / 5) and not _IN_NAMES.issuperset(short):
        text = text.lower()  # with so many short words, it is no list of names
    latin = _LATIN_WORD.findall(_IN_LONG_NAME.sub("", text)) or latin
    # A capital at the start says nothing, if the next word has none.
    following = next((word for word in latin[1:] if word not in _IN_NAMES), "")
    shown = [latin[0].lower(), *latin[1:]] if following.islower() else latin
    plain = tuple(word.lower() for word in shown if word[0].islower() or word.lower() in _NO_NAMES)
    if text.isupper() and plain:
        text = text.lower()
    return _Prose(" ".join(_OTHER_WORD.sub(" ", text).split()), plain)


def _is_english_with_name(text: str, latin: Sequence[str], other: str) -> bool:
    """As in "Dear Иван Петрович", where the `other` script has most of the letters."""
    if not (latin and text.lstrip().startswith(latin[0])) or re.search("[，。！？؟]", text):
        return False
    english = find_language("en")
    small = english.own_function_words | english.shared_function_words | {"in"}
    is_english = any(word in small or word.lower() in _BEFORE_NAME for word in latin)
    is_name = not any(word[0].islower() for word in _OTHER_WORD.findall(text))
    return is_english and is_name and size_in_letters(other) <= _LONGEST_NAME
