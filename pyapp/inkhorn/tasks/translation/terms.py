"""The terms of one sentence: their forms, the source with them in it, and whether a translation has them."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from inkhorn.documents.text.protection import Span, stand_ins
from inkhorn.languages.language import Inflection
from inkhorn.languages.scripts import JOINING, MARKS, is_joining
from inkhorn.languages.tables import find_language
from inkhorn.tasks.translation.glossary import Occurrence
from inkhorn.tasks.translation.leg import Leg

_STAND_IN = re.compile(r"X\d+")


@dataclass(frozen=True)
class Terms:
    """The terms of one sentence, as the model gets it, on their way into one language."""

    sentence: str
    occurrences: Sequence[Occurrence]
    language: str

    @property
    def key(self) -> str:
        """Equal where a cached translation is still right."""
        return repr((self.sentence, *map(tuple, self.occurrences)))

    @property
    def _inflection(self) -> Inflection:
        return find_language(self.language).inflection

    def missing(self, text: str | None) -> list[Occurrence]:
        """The occurrences of each term that the text has less often than the source."""
        found = self.spans(text or "")
        wanted = Counter(each.translation for each in self.occurrences)
        return [each for each in self.occurrences if len(found[each.translation]) < wanted[each.translation]]

    def doubts(self, text: str) -> list[str]:
        missing, found = self.missing(text), self.spans(text)
        doubts = [
            f"It lacks “{each.translation}”, the glossary's word for “{each.term}”." for each in missing
        ]
        for each in self.occurrences:
            forms = {text[start:end].casefold() for start, end in found[each.translation]}
            if each.is_plural and self._plural(each) is None and forms == {each.translation.casefold()}:
                doubts.append(no_plural(each, self.sentence))
        return list(dict.fromkeys(doubts))

    def spans(self, text: str) -> dict[str, list[Span]]:
        """Where each translation stands. "dépôt de garantie" does not count as "dépôt" too."""
        found = {}
        for translation in sorted({each.translation for each in self.occurrences}, key=len, reverse=True):
            own = [each for each in self.occurrences if each.translation == translation]
            forms = {translation, *(self.form(each) for each in own)}
            is_plural = any(each.is_plural for each in own)
            pattern = "|".join(_pattern(form, self._inflection, is_plural) for form in sorted(forms))
            found[translation] = [each.span() for each in re.finditer(pattern, text)]
            text = re.sub(pattern, lambda each: "\0" * len(each[0]), text)
        return found

    def form(self, occurrence: Occurrence) -> str:
        form = (occurrence.is_plural and self._plural(occurrence)) or occurrence.translation
        written = self.sentence[occurrence.start : occurrence.end]
        is_shouted = written.isupper() and len(written) > 1 and not occurrence.term.isupper()
        return form.upper() if is_shouted else form

    def wording(self, hidden: Collection[Occurrence] = ()) -> tuple[str, dict[str, str]]:
        """The source with the translations in it, or stand-ins for those `hidden`; and what these mean."""
        pieces: list[str] = []
        position = 0
        meanings: dict[str, str] = {}
        used = max(map(int, stand_ins(self.sentence)), default=0)
        for each in self.occurrences:
            word = self.form(each)
            if each in hidden:
                word = f"X{used + len(meanings) + 1}"
                meanings[word] = self.form(each)
            pieces += self.sentence[position : each.start], word
            position = each.end + (word.endswith(".") and self.sentence[each.end :] == ".")
        return self._opened("".join(pieces) + self.sentence[position:]), meanings

    def spelled_wording(self, leg: Leg) -> str:
        """With the translations in it, unless the model lacks one of their letters."""
        wording, _ = self.wording()
        return self.sentence if leg.model.tokenizer.unknown_id in leg.prompt(wording) else wording

    def reveal(self, text: str, meanings: Mapping[str, str]) -> str:
        def meaning(found: re.Match[str]) -> str:
            word = meanings.get(found[0], found[0])
            return word.removesuffix(".") if text[found.end() :] == "." else word

        return self._opened(_STAND_IN.sub(meaning, text))

    def _opened(self, text: str) -> str:
        """With a capital first, if the source has one. A name such as "iPhone" keeps its spelling."""
        ours, theirs = (re.search(r"\w+", each) for each in (self.sentence, text))
        if ours and theirs and ours[0][0].isupper() and theirs[0].islower() and not _STAND_IN.match(ours[0]):
            return text[: theirs.start()] + theirs[0][0].upper() + text[theirs.start() + 1 :]
        return text

    def _plural(self, occurrence: Occurrence) -> str | None:
        term, translation = occurrence.term, occurrence.translation
        written = self.sentence[occurrence.start : occurrence.end]
        if term.casefold() == translation.casefold():  # a borrowed word brings its plural along
            return translation[:-1] + written[len(term) - 1 :]
        for pattern, plural in self._inflection.plurals:
            if re.search(pattern, translation):
                return re.sub(pattern, plural, translation, count=1)
        return None


def no_plural(occurrence: Occurrence, sentence: str) -> str:
    written = sentence[occurrence.start : occurrence.end]
    return f"The plural of “{occurrence.translation}” is not known. Add “{written}” to the glossary."


def _pattern(form: str, inflection: Inflection, is_plural: bool) -> str:
    vowels = {each[0]: f"[{each}]" for each in inflection.plural_vowels if is_plural}
    vowels |= {vowel.upper(): both.upper() for vowel, both in vowels.items()} | {"'": "['’]", "’": "['’]"}
    ending = f"(?:{'|'.join(inflection.endings)})?"
    words = ["".join(vowels.get(each) or re.escape(each) for each in word) + ending for word in form.split()]
    if form[0].islower() and form.split()[0].islower():
        words[0] = f"(?:{words[0]}|{form[0].upper()}{words[0][len(vowels.get(form[0], form[0])) :]})"
    inside = rf"(?![{JOINING}])[\w{MARKS}]"
    before, after = ("" if is_joining(edge) else inside for edge in (form[0], form[-1]))
    return (before and f"(?<!{before})") + r"\s".join(words) + (after and f"(?!{after})")
