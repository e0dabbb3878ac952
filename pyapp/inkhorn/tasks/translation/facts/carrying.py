"""Facts go into a model in a form that it copies well, and come out as the target language writes them."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from inkhorn.documents.text.protection import Span, stand_ins
from inkhorn.languages.cldr import notation, vocabulary
from inkhorn.languages.language import Language
from inkhorn.languages.scripts import ascii_digits, has_word
from inkhorn.tasks.translation.facts.codes import date_in_words
from inkhorn.tasks.translation.facts.fact import Fact, blank
from inkhorn.tasks.translation.facts.idioms import put_plainly
from inkhorn.tasks.translation.facts.names import is_postal_address, speaker_length
from inkhorn.tasks.translation.facts.notation import DIGITS, convert_quantity, scale_word, write_quantity
from inkhorn.tasks.translation.facts.ratios import convert_ratio
from inkhorn.tasks.translation.facts.reading import in_digits, read_facts
from inkhorn.tasks.translation.facts.times import calendar_names, digital, spoken
from inkhorn.tasks.translation.facts.units import CURRENCIES, DURATIONS, SYMBOLS, is_same_unit, unit_name
from inkhorn.tasks.translation.quotes import pair_quotes

_STOPS = ".,;:!? "


class Wording(NamedTuple):
    """A sentence as the model gets it, and what makes the translation out of the model's answer."""

    text: str
    finish: Callable[[str], str]
    reveal: Callable[[str], str] = str  # puts the facts in the place of their stand-ins, and does no more


class Carrier:
    """Writes no text for which `is_allowed` is false, so that a caller's `bad_words` hold."""

    def __init__(self, source: Language, target: Language, is_allowed: Callable[[str], bool]) -> None:
        self._source, self._target, self._is_allowed = source, target, is_allowed

    def without_model(self, sentence: str) -> str | None:
        """The translation of what is only facts, as a table cell often is: "17,542", "5:30 PM", "Mon–Fri"."""
        if is_postal_address(sentence) and self._is_allowed(sentence):
            return sentence
        facts, rest = read_facts(sentence, self._source), sentence
        for fact in facts:
            rest = blank(rest, fact.span)
        if dateline := self._dateline(sentence, facts):
            return dateline
        if has_word(rest) or (len(facts) > 1 and any(fact.kind == "month" for fact in facts)):
            return None
        edits = []
        for fact in facts:
            shown, numeral = sentence[slice(*fact.span)], sentence[slice(*fact.numeral)]
            if fact.kind == "number" and not has_word(shown) and not fact.plain:
                edits.append((fact.numeral, convert_quantity(numeral, self._source, self._target)))
            elif fact.kind in ("weekday", "month"):
                edits.append((fact.span, self._calendar_name(fact, shown) or ""))
            elif fact.kind == "name" or (fact.kind == "time" and re.fullmatch(r"[\d:.]+", shown)):
                continue
            elif re.search(r"\d", shown) and (not fact.is_ordinal or len(facts) == 1):
                edits.append((fact.span, self._write(fact, sentence) or ""))
            else:
                return None
        translation = _edited(sentence, edits).replace("..", ".", ".." not in sentence)
        return translation if all(text for _, text in edits) and self._is_allowed(translation) else None

    def _dateline(self, sentence: str, facts: Sequence[Fact]) -> str | None:
        """A letter's "Köln, den 12. März 2026", which models copy. The place stays as it is."""
        found = re.fullmatch(self._source.clock.dateline or "(?!)", sentence)
        dated = [fact for fact in facts if found and fact.span[0] >= found.start("date")]
        match [fact.value for fact in dated], [fact.kind for fact in dated]:
            case [(str(year), int(month), int(day))], _:
                date = year, month, day
            case [Decimal() as nth, int(index), Decimal() as full_year], [_, "month", _] if 0 < nth <= 31:
                date = str(full_year), index + 1, int(nth)
            case _:
                return None
        has_more = found and len(re.findall(r"\w+", found["date"])) != 3
        if not found or has_more or any(fact.kind == "weekday" for fact in facts):
            return None
        written = date_in_words(date, self._target)
        return (found["place"] or "") + written if written and self._is_allowed(written) else None

    def wording(self, sentence: str, failed: Collection[Fact] = (), *, hides: bool = False) -> Wording:
        """The facts that have `failed` before are put in a safer form, at some cost to the grammar."""
        sentence = put_plainly(sentence, self._source)
        speaker = sentence[: speaker_length(sentence, self._source)]
        edits: list[tuple[Span, str]] = [((0, len(speaker)), "")]
        hidden: dict[str, str] = {}
        citation = ""
        first = 1 + max((int(number[:9]) for number in stand_ins(sentence)), default=0)
        rates = self._rates(sentence, failed)
        for fact in read_facts(sentence, self._source):
            if fact.span[0] < edits[-1][0][1]:
                continue
            if rate := rates.get(fact):
                stand_in = f"X{first + len(hidden)}"
                hidden |= {stand_in: rate[1]} if hides else {}
                edits.append((rate[0], stand_in if hides else rate[1]))
                continue
            if (
                fact.is_fragile
                and sentence[fact.span[0] - 1 :].startswith(" (")
                and fact.kind == "name"
                and not sentence[fact.span[1] :].strip(_STOPS)
            ):
                # As a stand-in, a citation at the end would be taken for the last noun.
                citation = sentence[fact.span[0] - 1 : fact.span[1]]
                edits.append(((fact.span[0] - 1, fact.span[1]), ""))
                continue
            has_failed = fact in failed
            plain = self._safer(fact, sentence) if has_failed else None if fact.is_fragile else fact.plain
            if plain and not (hides and has_failed):
                edits.append((fact.span, plain))
            elif (has_failed or fact.is_fragile) and (found := self._to_hide(fact, sentence, has_failed)):
                stand_in = f"X{first + len(hidden)}"
                hidden[stand_in] = found[1]
                edits.append((found[0], stand_in + " " * sentence[found[0][1] : found[0][1] + 1].isalnum()))
        text = _edited(sentence, edits)

        def reveal(answer: str) -> str:
            return re.sub(r"X\d+", lambda found: hidden.get(found[0], found[0]), answer)

        def finish(answer: str) -> str:
            # A mere copy gets no words of the target's, with which it would pass for a translation.
            is_copy = set(re.findall(r"[^\W\d]+", answer.lower())) <= set(re.findall(r"\w+", text.lower()))
            answer = self._mend_ordinals(sentence, reveal(self._mend_notation(text, answer.strip())))
            answer = answer if is_copy else self._mend_times(sentence, answer)
            if hidden and re.search(r"X\d+\.$", text) and answer[-1:].isalnum() and answer[-1].isascii():
                answer += "."  # models drop it after a stand-in
            core = answer.rstrip(_STOPS)
            answer = core + citation + answer[len(core) :]
            return speaker + pair_quotes(sentence, self._mend_units(sentence, answer))

        return Wording(text, finish, reveal)

    def _rates(self, sentence: str, failed: Collection[Fact]) -> dict[Fact, tuple[Span, str]]:
        """Each "zweimal täglich" that has failed, by its first fact, with the target's words for it."""
        rates = {}
        for pair in pairwise(
            read_facts(sentence, self._source) if failed and self._target.numbers.rate else ()
        ):
            count, period = sorted(pair, key=lambda fact: fact.kind)
            is_rate = (
                count.unit == "times" and period.kind == "period" and pair[1].span[0] == pair[0].span[1] + 1
            )
            if is_rate and (count in failed or period in failed):
                unit = unit_name(str(period.value), True, self._target)
                written = self._target.numbers.rate.format(times=self._write(count, sentence), unit=unit)
                if self._is_allowed(written):
                    rates[pair[0]] = (pair[0].span[0], pair[1].span[1]), written
        return rates

    def _safer(self, fact: Fact, sentence: str) -> str | None:
        """Another wording for a fact that has failed, if there is a better way than to hide it."""
        if fact.kind == "time" and isinstance(fact.value, int):
            return None if self._source.clock.has_24_hours else digital(fact.value).zfill(5)
        if fact.kind in ("weekday", "month") and self._target.code == "en":
            name = self._write(fact, sentence)  # a model leaves English words as they are
            return name if name and self._is_allowed(name) else None
        is_in_words = fact.kind == "number" and sentence[fact.numeral[0]].isalpha()
        if is_in_words and not fact.plain and fact.unit in (None, *DURATIONS):
            return in_digits(fact, sentence, self._source)
        return None

    def _to_hide(self, fact: Fact, sentence: str, has_failed: bool) -> tuple[Span, str] | None:
        """What a stand-in takes the place of, and what it comes back as."""
        span, known = fact.span, notation(self._target.code)
        if (
            fact.kind == "number"
            and (fact.unit in DURATIONS or not has_failed)
            and span[0] == fact.numeral[0]
            and not (fact.unit in CURRENCIES and known and known.is_currency_first)
        ):
            # The model inflects a unit's name better.
            fact = fact._replace(
                value=Decimal(str(fact.value)) / fact.scale, span=fact.numeral, scale=1, unit=None
            )
            span = fact.span
        written = self._write(fact, sentence)
        preposition = self._source.clock.on_weekday.removesuffix("{}")
        if (
            fact.kind == "weekday"
            and written
            and preposition
            and sentence[: span[0]].lower().endswith(f" {preposition}")
        ):
            span, written = (
                (span[0] - len(preposition), span[1]),
                self._target.clock.on_weekday.format(written),
            )
        return (span, written) if written and self._is_allowed(written) else None

    def _write(self, fact: Fact, sentence: str) -> str | None:
        """As the target language has it, or None if its table does not say."""
        shown, known = sentence[slice(*fact.span)], notation(self._target.code)
        match fact.kind, fact.value:
            case "number", Decimal() as value:
                return self._write_number(fact, value, sentence)
            case "time", int(minutes):
                clock = self._target.clock
                vague = spoken(minutes, clock) if fact.is_either_half else None
                return vague or clock.written.format(h=minutes // 60, m=minutes % 60)
            case "date", (str(year), int(month), int(day)):
                if known and year and self._target.clock.has_24_hours:
                    return known.date.format(y=year, m=month, d=day)
                return date_in_words((year, month, day), self._target) or shown
            case "weekday" | "month", _:
                return self._calendar_name(fact, fact.plain or shown)
            case "ratio", _:
                return convert_ratio(shown, self._source, self._target)
            case "period", _:
                return None
        return ascii_digits(shown)

    def _calendar_name(self, fact: Fact, shown: str) -> str | None:
        """In full, or short if the source has it short."""
        ours, theirs = (
            each.weekdays if fact.kind == "weekday" else each.months
            for each in (vocabulary(self._source.code), vocabulary(self._target.code))
        )
        index = int(str(fact.value))
        if not theirs:
            return None
        name = theirs[index][bool(ours) and len(shown) < len(ours[index][0])]
        return name[0].upper() + name[1:] if fact.span[0] == 0 and shown[0].isupper() else name

    def _write_number(self, fact: Fact, value: Decimal, sentence: str) -> str | None:
        target, numeral = self._target, sentence[slice(*fact.numeral)]
        if fact.is_ordinal:
            return target.numbers.ordinal.format(value) if value > 1 and numeral.isdigit() else None
        if fact.unit == "times" and (forms := target.numbers.times):
            return forms[int(value) - 1 if value in (1, 2) else 2].format(
                write_quantity(value, target, is_grouped=False)
            )
        scale = scale_word(fact.scale, value == fact.scale, target) if fact.scale >= 10**6 else None
        if any(map(str.isalpha, numeral)) or (fact.scale > 1 and not scale):
            written = write_quantity(
                (value / (fact.scale if scale else 1)).normalize(), target, is_grouped=value >= 10**4
            )
        else:
            written = convert_quantity(numeral, self._source, target)
        written += f" {scale}" if scale else ""
        sign = sentence[fact.span[0]] if sentence[fact.span[0]] in "-−" else ""
        before = sentence[fact.span[0] + len(sign) : fact.numeral[0]].strip()
        if fact.unit is None:
            return sign + written + (sentence[fact.numeral[1] : fact.span[1]] if fact.scale == 1 else "")
        after = sentence[fact.numeral[1] : fact.span[1]].strip(" -\xa0")
        symbol = before or (after if after.lower() in SYMBOLS else CURRENCIES.get(fact.unit))
        known = notation(target.code)
        if symbol and fact.unit in CURRENCIES and known and known.is_currency_first:
            return sign + symbol + " " * symbol.isalpha() + written
        name = symbol or unit_name(fact.unit, value == 1, target)
        return sign + written + ("\xa0" if symbol else " ") + name if name else None

    def _mend_notation(self, asked: str, answer: str) -> str:
        """Digits that the model has copied get the separators that they should have."""
        if not DIGITS.search(answer):
            return answer
        wanted: dict[tuple[str, ...], list[str | None]] = {}
        for fact in read_facts(asked, self._source):
            is_number = fact.kind == "number"
            for written in DIGITS.findall(asked[slice(*(fact.numeral if is_number else fact.span))]):
                proper = convert_quantity(written, self._source, self._target) if is_number else written
                is_free = fact.kind == "time" or not notation(self._target.code)
                wanted.setdefault(_groups(written), []).append(None if is_free else proper)
        for groups, proper_forms in wanted.items():
            if len(groups) > 2 and all(proper_forms):  # a model may change only some: "1,200 000"
                mixed = r"(?<![X\d.,])" + r"[.,\s]".join(groups) + r"(?!\d)"
                answer = re.sub(mixed, _as_one_run, answer)
        runs = list(DIGITS.finditer(answer))
        present = [_groups(run[0]) for run in runs]
        edits = []
        for index, (run, groups) in enumerate(zip(runs, present, strict=True)):
            forms = wanted.get(groups) or [
                form
                for key, listed in wanted.items()
                for form in listed
                if key not in present and "".join(key) == "".join(groups)
            ]
            if len(set(forms)) > 1:  # "section 4.2 says 4.2 kg": they keep their order
                forms = [forms[present[:index].count(groups)]] if present.count(groups) == len(forms) else []
            if forms and forms[0] and run[0].isascii():
                edits.append((run.span(), forms[0]))
        return _edited(answer, edits)

    def _mend_ordinals(self, sentence: str, answer: str) -> str:
        """Models copy "3rd" and "3.". That is right only in a name, such as "5th Avenue"."""
        if self._source.numbers.ordinal == "{}." and self._target.code == "en":
            return _with_english_ordinals(sentence, answer, self._target)
        for fact in read_facts(sentence, self._source):
            if fact.is_ordinal and not re.match(" [A-Z]", sentence[fact.span[1] : fact.span[1] + 2]):
                written = self._write(fact, sentence)
                if written and self._is_allowed(written):
                    stop = r"\.?" * written.endswith(".")
                    answer = re.sub(rf"\b{re.escape(sentence[slice(*fact.span)])}\b{stop}", written, answer)
        return answer

    def _mend_times(self, sentence: str, answer: str) -> str:
        """The model gets "four o'clock" as 4:00, which a reader would take for the morning."""
        ours = [fact for fact in read_facts(sentence, self._source) if fact.kind == "time"]
        sure = {fact.value for fact in ours if not fact.is_either_half}
        vague = {fact.value for fact in ours} - sure
        clock, edits = self._target.clock, []
        for fact in read_facts(answer, self._target) if vague else ():
            if fact.kind != "time" or not isinstance(fact.value, int):
                continue
            # A model may add "p.m." of its own.
            is_guess = not clock.has_24_hours and fact.value - 12 * 60 in vague and fact.value not in sure
            if fact.value in vague or is_guess:
                start, end = fact.span
                half = re.search(clock.before_noon or "(?!)", answer[start:end].lower())
                end = start + half.start() if half and clock.has_24_hours else end
                written = spoken(fact.value, clock)
                if written and len(_groups(answer[start:end])) == 2 and self._is_allowed(written):
                    edits.append(((start, end), written if start else written[0].upper() + written[1:]))
        return _edited(answer, edits)

    def _mend_units(self, sentence: str, answer: str) -> str:
        """T5 turns 12 feet into 12 metres, and pounds into euros."""
        ours = [fact for fact in read_facts(sentence, self._source) if fact.kind == "number"]
        if not any(fact.unit for fact in ours):
            return answer
        edits = []
        for theirs in read_facts(answer, self._target):
            alike = [fact for fact in ours if fact.value == theirs.value and fact.is_firm]
            units = {theirs.unit, *(fact.unit for fact in alike)}
            if len(alike) != 1 or theirs.kind != "number" or units & {None, "times", *DURATIONS}:
                continue
            written = (
                None if is_same_unit(alike[0].unit or "", theirs.unit) else self._write(alike[0], sentence)
            )
            if written and self._is_allowed(written):
                edits.append((theirs.span, written))
        return _edited(answer, edits)


def _with_english_ordinals(sentence: str, answer: str, english: Language) -> str:
    def mended(found: re.Match[str]) -> str:
        digits = found[1]
        if not re.search(rf"(?<![\d.,])0?{digits}\.[ \d]", sentence):
            return found[0]
        if found[2].lower() in calendar_names(english):
            return digits
        if not re.search(rf"(?<![\d.,]){digits}\. \w", sentence):
            return found[0]
        suffixes = {} if digits[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}
        return digits + suffixes.get(digits[-1], "th")

    return re.sub(r"(?<![\d.,])(\d{1,3})\.(?= (\w+))", mended, answer)


def _as_one_run(digits: re.Match[str]) -> str:
    return digits[0] if DIGITS.fullmatch(digits[0]) else ",".join(_groups(digits[0]))


def _groups(digits: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\d+", digits))


def _edited(text: str, edits: Iterable[tuple[Span, str]]) -> str:
    pieces: list[str] = []
    position = 0
    for (start, end), new in edits:
        pieces += text[position:start], new
        position = end
    return "".join(pieces) + text[position:]
