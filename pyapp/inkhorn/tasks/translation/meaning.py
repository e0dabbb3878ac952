"""Small words on which a sentence turns: negations, opposites such as before and after, and a few more."""

import re
from collections.abc import Iterator
from functools import cache

from inkhorn.languages.cldr import fold
from inkhorn.languages.language import Language

_OPPOSITES = (
    *(("included", "excluded"), ("before", "after"), ("left", "right"), ("more", "less"), ("open", "closed")),
    *(("rise", "fall"), ("buy", "sell"), ("allowed", "forbidden"), ("accepted", "rejected"), ("on", "off")),
    ("tenant", "landlord"),
)
_OPPOSITE = {one: other for pair in _OPPOSITES for one, other in (pair, pair[::-1])}
_INDISPENSABLE = ("half", "tomorrow", "yesterday", "in_two_days", "two_days_ago")


def changes_of_meaning(sentence: str, translation: str, source: Language, target: Language) -> Iterator[str]:
    ours, theirs = fold(sentence), fold(translation)
    is_denial = False
    if source.negation and target.negation:
        denied, denied_now = _denials(ours, source), _count(target.negation, theirs)
        if denied > denied_now and denied > _count(f"{target.negation}|{target.implied_negation}", theirs):
            yield "a negation is missing from the translation"
        elif denied_now and not denied and not _count(source.implied_negation, ours):
            yield "the translation has a negation, which the source does not"
        is_denial = bool(denied or denied_now)
    for own, alike in source.false_friends.items() if target.code == "en" else ():
        if (word := _whole_words(own).search(ours)) and (taken := _whole_words(alike).search(theirs)):
            yield f"“{sentence[slice(*word.span())]}” seldom means “{taken[0]}”"
    if not (source.senses and target.senses):
        return
    for found in _senses(source).finditer(ours):
        sense = found.lastgroup or ""
        if sense not in target.senses or _count(target.senses[sense], theirs):
            continue
        if sense in _INDISPENSABLE:
            yield f"“{found[0]}” is missing from the translation"
        elif is_denial:  # "not before" may rightly become "only after"
            continue
        elif _has(_OPPOSITE[sense], theirs, target) and not _has(_OPPOSITE[sense], ours, source):
            yield f"the translation may say the opposite of “{found[0]}”"


def lost_qualifiers(sentence: str, translation: str, source: Language, target: Language) -> Iterator[str]:
    """Without them a number is still right, but "at least 5" and "by noon" say something else."""
    for name, pattern in source.sure_qualifiers.items():
        found = name in target.qualifiers and _whole_words(pattern).search(fold(sentence))
        if found and not _count(target.qualifiers[name], fold(translation)):
            yield f"“{found[0]}” is missing from the translation, or has changed"


def _denials(text: str, language: Language) -> int:
    if not language.doubles_negation:
        return _count(language.negation, text)
    return sum(_count(language.negation, clause) > 0 for clause in re.split(r"[,;:.!?]", text))


def _has(sense: str, text: str, language: Language) -> bool:
    return sense in language.senses and _count(language.senses[sense], text) > 0


def _count(pattern: str, text: str) -> int:
    return len(_whole_words(pattern).findall(text))


@cache
def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?=\w)(?:{pattern})\b")


@cache
def _senses(language: Language) -> re.Pattern[str]:
    senses = {**language.senses, **language.sure_senses}
    return _whole_words("|".join(f"(?P<{sense}>{pattern})" for sense, pattern in senses.items()))
