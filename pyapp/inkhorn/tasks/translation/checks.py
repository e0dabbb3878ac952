"""General signs that a translation is made up, or has lost something."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from inkhorn.documents.text.protection import stand_ins
from inkhorn.documents.text.sentences import ends_sentence

_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"(?<![X\d])\d+(?:[.,:\xa0 ]\d{3}(?!\d))*")
_CLOCK = re.compile(r"\d{1,2}(?:[:.]\d\d)?(?:\s?(?:-|–|to|and)\s?\d{1,2}(?:[:.]\d\d)?)?\s?[ap]\.?m\b", re.I)
_LARGEST_SPELLED = 20
_NEGATIVE = re.compile(r"(?<![^\s(])(?<!\d )[-−][$£€]?\d")
_MINUS = re.compile(r"(?<!\w)[-−–] ?[$£€]?\d|minus|moins|menos|meno", re.I)
# How each is written in most languages, and what else a source may call it.
_CURRENCIES = {
    "dollars": (re.compile(r"\$|\bUSD\b|\bdoll?ar", re.I), re.compile(r"buck|cent|dime|nickel|penn", re.I)),
    "euros": (re.compile(r"€|\beur(?:os?)?\b", re.I), re.compile(r"euro", re.I)),
    "pounds": (re.compile(r"£|\bGBP\b"), re.compile(r"pound|sterling|quid|pfund|livre|libra", re.I)),
}

# The small words that a language cannot do without. Other languages have the second kind too.
_FUNCTION_WORDS = {
    "en": (
        re.compile(
            "the|and|were|with|this|that|it|they|you|not|very|would|there|our|your|their|from|which|what|she"
        ),
        re.compile("is|we|have|had|but|my|of|to|for|at|be|been|his|too|no|was|are"),
    ),
}


class Sign(NamedTuple):
    reason: str
    is_fatal: bool  # such a translation is worse than none


class Attempt(NamedTuple):
    text: str
    confidence: float
    is_complete: bool
    has_unknown_token: bool
    is_retry: bool


def find_signs(source: str, attempt: Attempt, language: str | None) -> list[Sign]:
    """What is wrong with a translation out of `language`, the worst first."""
    return sorted(_signs(source, attempt, language), key=lambda sign: not sign.is_fatal)


def _signs(source: str, attempt: Attempt, language: str | None) -> Iterator[Sign]:
    text = attempt.text
    ours, theirs = _WORD.findall(source), _WORD.findall(text)
    if _repeats(text) > max(2, _repeats(source) + 1):
        yield Sign("the model repeated itself", True)
    if not attempt.is_complete:
        yield Sign("the translation reached the length limit", True)
    if not theirs:
        yield Sign("the model gave no words", True)
    if stand_ins(text) != stand_ins(source):
        yield Sign("the model lost or repeated a link, a placeholder or a symbol", True)
    if _is_untranslated(ours, theirs, language):
        yield Sign("the model answered in the source language", True)
    if lost := _lost_numbers(source, text):
        yield Sign(f"the number {lost[0]} is missing from the translation", False)
    if _NEGATIVE.search(source) and not _MINUS.search(text):
        yield Sign("a minus sign is missing from the translation", False)
    if added := _added_currency(source, text):
        yield Sign(f"the translation has {added}, which the source does not", False)
    ratio = (_size(text) + 10) / (_size(source) + 10)
    if not 0.68 <= ratio <= 1.75:
        yield Sign(f"the translation is oddly {'short' if ratio < 1 else 'long'}", not 0.45 <= ratio <= 2.3)
    if attempt.has_unknown_token:
        yield Sign("the model lacks a character that the translation needs", False)
    # A few words, or a sentence that is still being typed, leave a model unsure without its being wrong.
    least = -0.78 - 0.7 / (len(ours) + 1) - (0 if ends_sentence(source) else 0.35)
    if attempt.is_retry:
        # Pushed, a model that has failed once invents in the target language, and only its doubt shows that.
        if attempt.confidence < least + 0.2:
            yield Sign("the model is unsure of it", True)
    elif attempt.confidence < least:
        yield Sign("the model is unsure of it", attempt.confidence < least - 0.15)


def _size(text: str) -> int:
    """A character of Chinese, Japanese or Korean says about as much as three letters."""
    if max(text, default="") < "\u2e80":
        return len(text)
    return len(text) + 2 * sum(character >= "\u2e80" for character in text)


def _repeats(text: str) -> int:
    """How often the commonest run of three words occurs."""
    words = re.findall(r"\w+", text.lower())
    return max(Counter(zip(words, words[1:], words[2:], strict=False)).values(), default=0)


def _is_untranslated(ours: list[str], theirs: list[str], language: str | None) -> bool:
    # Names and titles are rightly copied, and have capitals.
    small = [word for word in theirs if word.islower()]
    longer = [word for word in small if len(word) > 2]
    if theirs == ours and (len(ours) > 3 or (longer and len(ours) > 1)):
        return True
    copied = sum(word in ours for word in longer)
    if copied >= 2 and (copied >= 0.5 * len(theirs) or (copied > 2 and copied >= 0.8 * len(longer))):
        return True
    if language not in _FUNCTION_WORDS or len(small) < 0.5 * len(theirs):
        return False
    words = [*small, *(word.lower() for word in theirs[:1] if not word.islower())]
    own, shared = (sum(map(bool, map(kind.fullmatch, words))) for kind in _FUNCTION_WORDS[language])
    return own > 0 and own + shared >= max(2, 0.2 * len(theirs))


def _added_currency(source: str, text: str) -> str | None:
    """T5 turns pounds into euros, and gives a bare price a currency."""
    for name, (written, otherwise) in _CURRENCIES.items():
        if written.search(text) and not (written.search(source) or otherwise.search(source)):
            return name
    return None


def _lost_numbers(source: str, text: str) -> list[str]:
    """Separators differ between languages, small numbers get spelled out, and 3 pm becomes 15."""
    present = {re.sub(r"\D", "", number) for number in _NUMBER.findall(text)} | set(re.findall(r"\d+", text))
    present = {digits.lstrip("0") for digits in present}
    lost = []
    for number in _NUMBER.findall(_CLOCK.sub("", source)):
        digits = re.sub(r"\D", "", number).lstrip("0")
        may_be_spelled = len(digits) <= 2 and int(digits or 0) <= _LARGEST_SPELLED
        parts = {part.lstrip("0") for part in re.findall(r"\d+", number)}
        if not (may_be_spelled or digits in present or parts <= present):
            lost.append(number)
    return lost
