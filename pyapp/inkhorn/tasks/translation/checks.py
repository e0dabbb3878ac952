"""General signs that a translation is made up, or has lost something."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from inkhorn.documents.text.protection import stand_ins
from inkhorn.documents.text.sentences import ends_sentence
from inkhorn.languages.codes import script
from inkhorn.languages.language import Language
from inkhorn.languages.others import usual_ratio
from inkhorn.languages.proper_names import ALWAYS_NAMES
from inkhorn.languages.scripts import MARKS, count_words, find_words, has_joining_letters, size_in_letters
from inkhorn.model.calibration import Calibration
from inkhorn.model.sureness import Sureness
from inkhorn.tasks.translation.cache import Level
from inkhorn.tasks.translation.facts.codes import is_ambiguous_date, undecided_reason
from inkhorn.tasks.translation.facts.comparing import compare_facts
from inkhorn.tasks.translation.facts.fact import Fact, blank
from inkhorn.tasks.translation.facts.idioms import put_plainly
from inkhorn.tasks.translation.facts.reading import read_facts
from inkhorn.tasks.translation.facts.times import spoken
from inkhorn.tasks.translation.meaning import changes_of_meaning, lost_qualifiers
from inkhorn.tasks.translation.pitfalls import find_expression, find_unlikely_sense
from inkhorn.tasks.translation.quotes import has_lost_quotes

_MEASURED_RATIO = usual_ratio("en", "de")  # that of the translations on which a calibration's lengths are set
_WEIGHTIEST_FIRST = ("kept", "doubtful", "unsure")


class Finding(NamedTuple):
    reason: str
    level: Level  # that it gives the sentence, if no retry cures it
    fact: Fact | None = None  # the source's, if it was not carried


class Attempt(NamedTuple):
    text: str
    confidence: float
    sureness: Sureness
    is_complete: bool
    has_unknown_token: bool
    is_retry: bool


def check_attempt(
    sentence: str, attempt: Attempt, source: Language, target: Language, calibration: Calibration
) -> list[Finding]:
    """What is wrong with a translation, the worst first."""
    sentence = put_plainly(sentence, source)
    findings = [
        *_signs_of_invention(sentence, attempt, source, target, calibration),
        *_changes(sentence, attempt.text, source, target),
        *_doubts(sentence, attempt, source, target, calibration),
    ]
    return sorted(dict.fromkeys(findings), key=lambda finding: _WEIGHTIEST_FIRST.index(finding.level))


def check_source(sentence: str, source: Language) -> list[Finding]:
    """What no translation can settle."""
    codes = [fact for fact in read_facts(sentence, source) if fact.kind == "code"]
    reasons = [
        f"the date {fact.value} is copied, though its day and month could be either way round"
        for fact in filter(is_ambiguous_date, codes)
    ]
    reasons += (undecided_reason(fact.value) for fact in codes if fact.is_undecided)
    return [Finding(reason, "unsure") for reason in reasons]


def _signs_of_invention(
    sentence: str, attempt: Attempt, source: Language, target: Language, calibration: Calibration
) -> Iterator[Finding]:
    text = attempt.text
    ours, theirs = find_words(sentence), find_words(text)
    if (repeats := _repeats(text)) > 2 and repeats > _repeats(sentence) + 1 and not _is_list(text, repeats):
        yield Finding("the model repeated itself", "kept")
    if not attempt.is_complete:
        yield Finding("the translation reached the length limit", "kept")
    if not theirs:
        yield Finding("the model gave no words", "kept")
    if stand_ins(text) != stand_ins(sentence):
        yield Finding("the model lost or repeated a link, a placeholder or a symbol", "kept")
    reworded = [fact for fact in read_facts(sentence, source) if fact.plain]
    asked = find_words(reduce(blank, (fact.span for fact in reworded), sentence))
    if _is_untranslated(asked if theirs == asked else ours, theirs, source) or _keeps_its_script(
        theirs, source, target
    ):
        yield Finding("the model answered in the source language", "kept")
    # Digits are shorter than the words that they stand for.
    saved = sum(fact.span[1] - fact.span[0] - len(fact.plain or "") for fact in reworded)
    for fact in reworded:
        words = (
            spoken(fact.value, target.clock) if fact.is_either_half and isinstance(fact.value, int) else None
        )
        text = text.replace(words, fact.plain or "") if words else text
    ratio = (size_in_letters(text) + 10) / (size_in_letters(sentence) - saved + 10)
    ratio *= _MEASURED_RATIO / usual_ratio(source.code, target.code)
    if not min(calibration.usual_length) <= ratio <= max(calibration.usual_length):
        is_possible = min(calibration.possible_length) <= ratio <= max(calibration.possible_length)
        oddly = f"the translation is oddly {'short' if ratio < 1 else 'long'}"
        yield Finding(oddly, "doubtful" if is_possible else "kept")
    if attempt.has_unknown_token:
        yield Finding("the model lacks a character that the translation needs", "doubtful")


def _changes(sentence: str, text: str, source: Language, target: Language) -> Iterator[Finding]:
    for reason, fact in compare_facts(sentence, text, source, target):
        yield Finding(reason, "doubtful", fact)
    # The "half" of "half past eight" has been looked at.
    rest = reduce(blank, (fact.span for fact in read_facts(sentence, source) if fact.is_firm), sentence)
    for reason in changes_of_meaning(rest, text, source, target):
        yield Finding(reason, "doubtful")
    for reason in lost_qualifiers(sentence, text, source, target):
        yield Finding(reason, "doubtful")
    if has_lost_quotes(sentence, text):
        yield Finding("a quotation mark has lost its partner", "doubtful")
    yield from check_source(sentence, source)


def _doubts(
    sentence: str, attempt: Attempt, source: Language, target: Language, calibration: Calibration
) -> Iterator[Finding]:
    least = calibration.least_confidence - calibration.few_words_allowance / (count_words(sentence) + 1)
    if not ends_sentence(sentence):
        least -= calibration.unended_allowance
    # Pushed, a model that has failed once invents in the target language, and only its doubt shows that.
    hopeless = least + calibration.retry_margin if attempt.is_retry else least - calibration.fatal_margin
    if attempt.confidence < max(least, hopeless):
        yield Finding("the model is unsure of it", "kept" if attempt.confidence < hopeless else "doubtful")
        return
    if copied := _copied_word(sentence, attempt.text, source):
        yield Finding(
            f"the model copied “{copied}”, which is right only for a name or a shared word", "unsure"
        )
        return
    score, word = attempt.sureness
    spare = score - calibration.sure_confidence(target.code)
    if spare < calibration.sense_margin and (
        sense := find_unlikely_sense(sentence, attempt.text, source, target)
    ):
        yield Finding(f"“{sense[1]}” may be the wrong sense of “{sense[0]}”", "unsure")
    elif spare < calibration.expression_margin and (expression := find_expression(sentence, source)):
        yield Finding(f"the model may have taken “{expression}” word for word", "unsure")
    elif spare < 0:
        is_telling = len(word) > 2 and word in attempt.text  # and not the letter of a stand-in
        yield Finding(f"the model hesitated over {f'“{word}”' if is_telling else 'it'}", "unsure")


def _copied_word(sentence: str, text: str, source: Language) -> str | None:
    """A word that stands alone has a capital, be it a name or not."""
    ours = find_words(re.sub(r"X\d+", "", sentence))
    if len(ours) != 1 or find_words(re.sub(r"X\d+", "", text)) != ours:
        return None
    # Other languages take many labels over from English, such as "Status".
    is_label = source.code == "en" and not ends_sentence(sentence)
    is_name = ours[0].lower() in ALWAYS_NAMES or not ours[0].istitle()
    return None if is_label or is_name or len(ours[0]) < 4 else ours[0]


def _repeats(text: str) -> int:
    """How often the commonest run of three words occurs, or without spaces, a few letters in a row."""
    words = re.findall(rf"[\w{MARKS}]+", text.lower())
    counts = [*Counter(zip(words, words[1:], words[2:], strict=False)).values()]
    if has_joining_letters(text):
        counts += (len(loop[0]) // len(loop[1]) for loop in re.finditer(r"(\D{2,40}?)\1{2,}", text))
    return max(counts, default=0)


def _is_list(text: str, repeats: int) -> bool:
    """Three words may well come three times in a long sentence, each time before another word."""
    words = find_words(text.lower())
    longer = Counter(zip(words, words[1:], words[2:], words[3:], strict=False))
    return repeats == 3 and len(words) > 27 and max(longer.values()) < 3


def _keeps_its_script(theirs: list[str], source: Language, target: Language) -> bool:
    """Scripts without capitals or spaces give `_is_untranslated` nothing to go by."""
    if script(source.code) in ("Latn", "Zzzz") or script(target.code) != "Latn":
        return False
    foreign = sum(
        size_in_letters(each)
        for word in theirs
        for each in word
        if each >= "\u0370" and not "\u1e00" <= each < "\u1f00"
    )
    return 2 * foreign > size_in_letters("".join(theirs))


def _is_untranslated(ours: list[str], theirs: list[str], language: Language) -> bool:
    # Names and titles are rightly copied, and have capitals.
    small = [word for word in theirs if word.islower()]
    longer = [word for word in small if len(word) > 2]
    is_prose = longer or not {*language.own_function_words, *language.shared_function_words}.isdisjoint(small)
    if theirs == ours and (len(ours) > 3 or (is_prose and len(ours) > 1)):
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
