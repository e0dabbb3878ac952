"""Greetings, closings and buttons. They are no sentences, and a model that learned from sentences fails."""

import re
from functools import cache

from inkhorn.languages.cldr import fold
from inkhorn.languages.english import ENGLISH
from inkhorn.languages.language import Language

_LONGEST = 60  # characters
_LONGEST_FORMULA = 160  # "Je vous prie d'agréer, …"
_NAME_WORD = r"[A-ZÀ-ÞĂČŁŚŞŠŢŻŽȘȚ][\w'-]+"  # or a stand-in
_NAME = rf"{_NAME_WORD}(?: {_NAME_WORD}){{0,2}}"
_CLOSINGS = ("Kind regards", "Best wishes", "Yours faithfully")
_TITLED_NAME = rf"(?:(?:Prof|Dr)\. )*(?:(?:von|van|de|du|zu) )?{_NAME}"
_SIGNED = re.compile(rf"(.+?), ({_NAME})")


def set_phrase(sentence: str, source: Language, target: Language) -> str | None:
    """The translation, if the whole sentence is a set phrase, with or without a name."""
    core = sentence.rstrip(".,:!… \xa0\u202f")
    ending = "".join(sentence[len(core) :].split())
    if len(sentence) <= _LONGEST_FORMULA and (english := _in_english(core, source)):
        return english + ending if target.code == "en" else set_phrase(english + ending, ENGLISH, target)
    if len(sentence) > _LONGEST:
        return None
    greetings, buttons = _phrases(source, target)
    # "Back." may be an answer, and "Cut!" an order.
    if found := greetings.get(fold(core)) or (ending not in (".", "!") and buttons.get(fold(core))):
        return (found if sentence[0].isupper() else found[0].lower() + found[1:]) + ending
    signed = _SIGNED.fullmatch(core)
    if signed and (found := greetings.get(fold(signed[1]))) and _is_name(signed[2], source):
        return f"{found}, {signed[2]}{ending}"
    words = core.split()
    for count in (2, 1):
        opening, name = fold(" ".join(words[:count])).rstrip(".,"), " ".join(words[count:])
        found = greetings.get(f"{opening} {{}}")
        is_titled = count == 2 and fold(name) not in source.names.offices
        if found and re.fullmatch(_NAME, name) and (is_titled or _is_name(name, source)):
            return found.format(name) + ending
    return None


def _in_english(core: str, source: Language) -> str | None:
    folded = fold(core)
    for pattern, english in source.incoming.items():
        if found := re.fullmatch(pattern.replace("{}", "(?P<name>.+)"), folded):
            name = core[found.start("name") :] if "{}" in pattern else ""
            if not name or (re.fullmatch(_TITLED_NAME, name) and _is_name(name, source)):
                return english.format(name)
        signed = english in _CLOSINGS and re.fullmatch(rf"(?:{pattern}),? (?P<name>.+)", folded)
        if signed and _is_full_name(name := core[signed.start("name") :], source):
            return f"{english}, {name}"
    return None


def is_signature(line: str, line_before: str, language: Language) -> bool:
    """A name below a letter's closing. In English, it could as well be "Customer Service"."""
    if language.code == "en" or not _is_full_name(line, language):
        return False
    return (set_phrase(line_before, language, ENGLISH) or "").rstrip(".,!") in _CLOSINGS


def _is_full_name(words: str, language: Language) -> bool:
    return " " in words and re.fullmatch(_NAME, words) is not None and _is_name(words, language)


def _is_name(words: str, language: Language) -> bool:
    """As against "Dear Tenant", which is for the model."""
    first, _, rest = fold(words).partition(" ")
    table = language.names
    is_other_word = first in table.determiners or first in table.titles or {first, rest} & table.addressees
    return not is_other_word and not (first.endswith("s") and first[:-1] in table.addressees)


@cache
def _phrases(source: Language, target: Language) -> tuple[dict[str, str], ...]:
    """The tables have English keys, through which any two languages meet."""

    def by_english(language: Language, kind: str) -> dict[str, str]:
        table = getattr(language, kind)
        return {english: own for wordings, own in table.items() for english in wordings.split("|")}

    def between(kind: str) -> dict[str, str]:
        ours, theirs = by_english(source, kind), by_english(target, kind)
        if source.code == "en":
            return theirs
        if target.code == "en":
            theirs = {
                english: english.capitalize().replace("Ok", "OK") for english in ours if "{}" not in english
            }
        return {fold(own): theirs[english] for english, own in reversed(ours.items()) if english in theirs}

    return between("greetings"), between("buttons")
