"""General signs that a translation is made up, or has lost something."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from inkhorn.documents.text.protection import stand_ins
from inkhorn.documents.text.sentences import ends_sentence
from inkhorn.languages.language import Language
from inkhorn.languages.tables import LANGUAGES
from inkhorn.model.calibration import Calibration

_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"(?<![X\d])\d+(?:[.,:\xa0 ]\d{3}(?!\d))*")
_CLOCK = re.compile(r"\d{1,2}(?:[:.]\d\d)?(?:\s?(?:-|–|to|and)\s?\d{1,2}(?:[:.]\d\d)?)?\s?[ap]\.?m\b", re.I)
_LARGEST_SPELLED = 20
_NEGATIVE = re.compile(r"(?<![^\s(])(?<!\d )[-−][$£€]?\d")
_MINUS_WORDS = "|".join(each.minus for each in LANGUAGES.values() if each.minus)
_MINUS = re.compile(rf"(?<!\w)[-−–] ?[$£€]?\d|{_MINUS_WORDS}", re.I)
# How each is written in most languages.
_CURRENCIES = {
    "dollars": re.compile(r"\$|\bUSD\b|\bdoll?ar", re.I),
    "euros": re.compile(r"€|\beur(?:os?)?\b", re.I),
    "pounds": re.compile(r"£|\bGBP\b"),
}


class Finding(NamedTuple):
    reason: str
    is_fatal: bool  # such a translation is worse than none


class Attempt(NamedTuple):
    text: str
    confidence: float
    is_complete: bool
    has_unknown_token: bool
    is_retry: bool


def check_attempt(
    source: str, attempt: Attempt, language: Language, calibration: Calibration
) -> list[Finding]:
    """What is wrong with a translation out of `language`, the worst first."""
    return sorted(_findings(source, attempt, language, calibration), key=lambda finding: not finding.is_fatal)


def _findings(
    source: str, attempt: Attempt, language: Language, calibration: Calibration
) -> Iterator[Finding]:
    text = attempt.text
    ours, theirs = _WORD.findall(source), _WORD.findall(text)
    if _repeats(text) > max(2, _repeats(source) + 1):
        yield Finding("the model repeated itself", True)
    if not attempt.is_complete:
        yield Finding("the translation reached the length limit", True)
    if not theirs:
        yield Finding("the model gave no words", True)
    if stand_ins(text) != stand_ins(source):
        yield Finding("the model lost or repeated a link, a placeholder or a symbol", True)
    if _is_untranslated(ours, theirs, language):
        yield Finding("the model answered in the source language", True)
    if lost := _lost_numbers(source, text):
        yield Finding(f"the number {lost[0]} is missing from the translation", False)
    if _NEGATIVE.search(source) and not _MINUS.search(text):
        yield Finding("a minus sign is missing from the translation", False)
    if added := _added_currency(source, text):
        yield Finding(f"the translation has {added}, which the source does not", False)
    ratio = (_size(text) + 10) / (_size(source) + 10)
    if not min(calibration.usual_length) <= ratio <= max(calibration.usual_length):
        is_possible = min(calibration.possible_length) <= ratio <= max(calibration.possible_length)
        yield Finding(f"the translation is oddly {'short' if ratio < 1 else 'long'}", not is_possible)
    if attempt.has_unknown_token:
        yield Finding("the model lacks a character that the translation needs", False)
    least = calibration.least_confidence - calibration.few_words_allowance / (len(ours) + 1)
    if not ends_sentence(source):
        least -= calibration.unended_allowance
    if attempt.is_retry:
        # Pushed, a model that has failed once invents in the target language, and only its doubt shows that.
        if attempt.confidence < least + calibration.retry_margin:
            yield Finding("the model is unsure of it", True)
    elif attempt.confidence < least:
        yield Finding("the model is unsure of it", attempt.confidence < least - calibration.fatal_margin)


def _size(text: str) -> int:
    """A character of Chinese, Japanese or Korean says about as much as three letters."""
    if max(text, default="") < "\u2e80":
        return len(text)
    return len(text) + 2 * sum(character >= "\u2e80" for character in text)


def _repeats(text: str) -> int:
    """How often the commonest run of three words occurs."""
    words = re.findall(r"\w+", text.lower())
    return max(Counter(zip(words, words[1:], words[2:], strict=False)).values(), default=0)


def _is_untranslated(ours: list[str], theirs: list[str], language: Language) -> bool:
    # Names and titles are rightly copied, and have capitals.
    small = [word for word in theirs if word.islower()]
    longer = [word for word in small if len(word) > 2]
    if theirs == ours and (len(ours) > 3 or (longer and len(ours) > 1)):
        return True
    copied = sum(word in ours for word in longer)
    if copied >= 2 and (copied >= 0.5 * len(theirs) or (copied > 2 and copied >= 0.8 * len(longer))):
        return True
    if len(small) < 0.5 * len(theirs):
        return False
    words = [*small, *(word.lower() for word in theirs[:1] if not word.islower())]
    own = sum(word in language.own_function_words for word in words)
    shared = sum(word in language.shared_function_words for word in words)
    return own > 0 and own + shared >= max(2, 0.2 * len(theirs))


def _added_currency(source: str, text: str) -> str | None:
    """T5 turns pounds into euros, and gives a bare price a currency."""
    for name, written in _CURRENCIES.items():
        if written.search(text) and not written.search(source):
            words = (word for each in LANGUAGES.values() for word in each.currency_words.get(name, ()))
            if not any(word in source.lower() for word in words):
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
