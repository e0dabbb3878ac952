"""Times of day, and the names of days and months."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from inkhorn.languages.cldr import fold, vocabulary
from inkhorn.languages.codes import script
from inkhorn.languages.language import Clock, Language
from inkhorn.tasks.translation.facts.fact import Fact, Kind, Meaning, blank, numbers

_PLACES = {
    "<h>": r"0*(?P<h>2[0-4]|1?\d)",
    "<hour>": r"0*(?P<h>2[0-4]|1?\d|NAMED)",
    "<m>": r"0*(?P<m>[1-5]?\d)",
    "<mm>": r"0*(?P<m>[0-5]\d)",
    "<to>": r"0*(?P<to>[12]?\d)",
}
_DIGITAL = (("<h>:<mm>", 0),)
_RANGE_START = re.compile(r"(?<![\w.,:$£€])0*(1[0-2]|[1-9])(?:[:.]([0-5]\d))? ?([^\W\d]+|[-–]) ?$")
_HALF_DAY = 12 * 60


def read_times(text: str, digits: str, language: Language) -> list[Fact]:
    """`digits` is the text in lower case, with digits in the place of its number words."""
    clock, facts = language.clock, []
    if not _any_phrase(language).search(digits):
        return []
    for pattern, added in _phrases(language):
        for found in re.finditer(pattern, digits):
            digits = blank(digits, found.span())
            facts.append(_time(text, found, added, clock))
    for fact in facts[:]:
        if fact.plain and not clock.has_24_hours and (opening := _range_start(digits, fact, facts, language)):
            facts = [*(each for each in facts if each.span[0] != opening.span[0]), opening]
    return facts


def _time(text: str, found: re.Match[str], added: int, clock: Clock) -> Fact:
    groups = found.groupdict()
    hour = clock.named[groups["h"]] if groups["h"] in clock.named else int(groups["h"])
    minutes = added + int(groups.get("m") or 0) - int(groups.get("to") or 0)
    others: list[Meaning] = []
    if groups["am"] is not None or (groups["night"] is not None and not 6 <= hour < 12):
        hour %= 12 if hour <= 12 else 24
    elif (groups["pm"] is not None or groups["night"] is not None) and hour < 12:
        hour += 12
    elif groups["pm"] is None and clock.has_24_hours and not text[found.start()].isdigit():
        # In words, even such a language counts only to twelve.
        others.append(("time", (60 * hour + minutes + _HALF_DAY) % (2 * _HALF_DAY)))
    if hour <= 12 and clock.numbered_month:  # these languages say "pm" in words that are not read
        others.append(("time", (60 * hour + minutes + _HALF_DAY) % (2 * _HALF_DAY)))
    if not minutes and all(groups[half] is None for half in ("am", "pm", "night")):
        others += numbers(hour)
    value = (60 * hour + minutes) % (2 * _HALF_DAY)
    start, end = found.span()
    if text[end - 1] == "." and not re.match(r"\s*[^\s\"”’)]", text[end:]):
        end -= 1  # the full stop of "p.m." ends the sentence too
    is_digital = re.fullmatch(r"\d+:\d+", text[start:end])
    plain = None if is_digital or clock.has_24_hours else digital(value)
    is_firm = not (clock.has_24_hours and hour == 1 and text[start].isalpha())  # "une heure et demie"
    if is_firm and re.search(clock.misleading or "(?!)", fold(text[max(0, start - 5) : end])):
        plain = clock.written.format(h=value // 60, m=value % 60)
    is_either_half = (
        plain is not None
        and not (clock.has_24_hours and text[start].isdigit())
        and groups["h"] not in clock.named
        and 1 <= hour <= 12
        and all(groups[half] is None for half in ("am", "pm", "night"))
        and not any(name in found[0] for name in clock.named)
    )
    if is_either_half and value < 60:  # "ten to one" is not 0:50, which is only at night
        others.append(("time", value))
        value += _HALF_DAY
        plain = clock.written.format(h=value // 60, m=value % 60)
    return Fact("time", value, (start, end), is_firm, tuple(others), plain, is_either_half=is_either_half)


def _range_start(digits: str, closing: Fact, facts: Sequence[Fact], language: Language) -> Fact | None:
    """In "from 9 to 11 pm", the first time goes by the second."""
    assert isinstance(closing.value, int)
    for fact in facts:
        if fact.plain is None and isinstance(fact.value, int):
            start, end = fact.span
            digits = digits[:start] + digital(fact.value).zfill(end - start) + digits[end:]
    found = _RANGE_START.search(digits, max(0, closing.span[0] - 20), closing.span[0])
    if not found or found[3] not in language.numbers.range_words:
        return None
    word = digits[max(0, found.start() - 12) : found.start()].rstrip().rpartition(" ")[2]
    if word in language.numbers.labels or calendar_names(language).get(word, "-")[0] == "month":
        return None
    value = int(found[1]) % 12 * 60 + int(found[2] or 0)
    value = (closing.value - (closing.value - value) % _HALF_DAY) % (2 * _HALF_DAY)
    span = found.start(), found.end(2 if found[2] else 1)
    return Fact("time", value, span, plain=digital(value))


def spoken(minutes: int, clock: Clock) -> str | None:
    """A time that does not say which half of the day it is in, if the language's table has a form for it."""
    hour, form = minutes // 60, clock.spoken.get(minutes % 60)
    names = clock.hours or ("",) * 12
    return form and form.format(h=hour, hour=names[(hour - 1) % 12], next=names[hour % 12])


def digital(minutes: int) -> str:
    return f"{minutes // 60}:{minutes % 60:02}"


@cache
def _phrases(language: Language) -> list[tuple[str, int]]:
    clock = language.clock
    halves = {"am": clock.before_noon, "pm": clock.after_noon, "night": clock.at_night}
    half = "|".join(f"(?P<{name}>{pattern or '(?!)'})" for name, pattern in halves.items())
    named = "|".join(clock.named) or "(?!)"
    inside = (
        r"\w" if script(language.code) == "Latn" else r"[a-z\d]"
    )  # a word; other scripts may touch digits

    def spelled_out(phrase: str) -> str:
        return re.sub("<[a-z]+>", lambda place: _PLACES[place[0]].replace("NAMED", named), phrase)

    return [
        (rf"(?<!{inside})(?<!\d[.,:]){spelled_out(phrase)}(?:{half}|(?!{inside}|[.,:]\d))", added)
        for phrase, added in clock.phrases or _DIGITAL
    ]


@cache
def _any_phrase(language: Language) -> re.Pattern[str]:
    """A quick look: most sentences with a number have no time, and need not wait for all those patterns."""
    phrases = language.clock.phrases or _DIGITAL
    return re.compile(
        "|".join(re.sub(r"\(\?:\(\?<=.*?\)\)|<[a-z]+>", _loosely, phrase) for phrase, _ in phrases)
    )


def _loosely(place: re.Match[str]) -> str:
    return r"\w+" if place[0] == "<hour>" else r"\d+" if place[0] in _PLACES else ""


def read_numbered_months(folded: str, language: Language) -> Iterator[Fact]:
    """Such as "3月", which may be three months too."""
    for found in re.finditer(rf"(?<!\d){language.clock.numbered_month or '(?!)'}", folded):
        if found.end(1) < found.end() or not folded[found.end() : found.end() + 1].isdigit():
            yield Fact("month", int(found[1]) - 1, found.span(), other_meanings=numbers(found[1]))


def read_calendar(
    text: str, digits: str, words: Sequence[re.Match[str]], language: Language
) -> Iterator[Fact]:
    """Weekdays, months, and times that have a name."""
    clock, names = language.clock, calendar_names(language)
    for index, word in enumerate(words):
        start, end = word.span()
        if word[0] in clock.named:
            hour = clock.named[word[0]]
            is_firm = text[start - 1 : start] != "-" and not text[start].isupper()  # "après-midi"
            yield Fact("time", 60 * hour, word.span(), is_firm, numbers(hour or 12))
        elif found := names.get(word[0]):
            kind, value, name, is_short = found
            is_dated = bool(re.search(r"\d\w{0,2}\.? (?:\w\w )?$", digits[max(0, start - 8) : start]))
            is_dated |= bool(re.match(r"\.?,? \d", digits[end : end + 4]))
            if is_short:
                neighbours = (
                    names.get(each[0]) for each in words[max(0, index - 2) : index + 3] if each is not word
                )
                if kind == "weekday" and index > 0 and words[index - 1][0] in clock.before_weekday:
                    is_dated |= not re.match(" [A-Z]", text[end : end + 2])  # "by Sun Tzu"
                is_firm = (is_dated or any(each and each[3] for each in neighbours)) and len(word[0]) > 2
                is_firm &= text[start].isupper() and name[0].isupper()
                end += is_firm and bool(re.match(r"\.(?:,| \d)", text[end : end + 3]))
            elif word[0] in clock.ambiguous:
                is_firm = is_dated or (index > 0 and words[index - 1][0] in clock.before_month)
                is_firm &= text[start].isupper() == name[0].isupper()
                is_firm &= not re.match(clock.false_names or "(?!)", digits[start : end + 12])
            else:
                is_firm = True
            yield Fact(kind, value, (start, end), is_firm, plain=name if is_short and is_firm else None)


@cache
def calendar_names(language: Language) -> dict[str, tuple[Kind, int, str, bool]]:
    """For each way to write a day or a month: which it is, its full name, and whether this is a short one."""
    known = vocabulary(language.code)
    lists: dict[Kind, Sequence[Sequence[str]]] = {"weekday": known.weekdays, "month": known.months}
    names = {}
    for kind, listed in lists.items():
        for value, (full, short) in enumerate(listed):
            names[fold(short).rstrip(".")] = kind, value, full, True
            names[fold(full)] = kind, value, full, False
            if kind == "weekday":
                names[fold(full) + "s"] = names[fold(full)]
    for form, full in language.clock.abbreviations.items():
        names[form] = (*names[full][:3], full.startswith(form))
    return names
