"""The line further up that a sentence is read under: what opens its list, its speaker, its message's date."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby, pairwise

from inkhorn.documents.text.sentences import ends_sentence
from inkhorn.languages.discourse import cue, discourse_of
from inkhorn.tasks.reading.outline import Outline, Sentence

_SPEAKER = re.compile(r"[^\W\d_a-z][\w.'’-]*(?: [^\W\d_a-z][\w.'’-]*){0,2}: ")
_WORD = re.compile(r"[^\W\d_]+")
_CAPITALISED = re.compile(r"(?<=[\w,;] )[^\W\d_a-z][^\W\d_]+")
_MARK = re.compile(rf"{_WORD.pattern}|\b(?:19|20)\d\d\b")  # a word or a year
_LONGEST_LIST = 30  # items
_LONGEST_ITEM = 30  # words, if it has several sentences
_LEAST_TURNS = 3


class Frames:
    """Each table leads from the index of a sentence to that of the line."""

    def __init__(self, outline: Outline) -> None:
        self._sentences = outline.sentences
        self._discourse = discourse_of(outline.language)

    def of(self, index: int) -> list[int]:
        tables = (
            self.lead_ins,
            self.subjects,
            self._questions,
            self._turns,
            self.earlier_messages,
            self.column_headings,
        )
        return [table[index] for table in tables if table.get(index, index) != index]

    @cached_property
    def names(self) -> set[str]:
        """The words that have a capital in mid-sentence, and are never written small."""
        prose = (each.text for each in self._sentences if each.kind == "prose")
        return self._never_small(word for text in prose for word in _CAPITALISED.findall(text))

    def names_in(self, text: str) -> set[str]:
        """Also those that only tell two headings apart."""
        return {word for word in _WORD.findall(text) if word in self.names or word in self._names_of_sections}

    @cached_property
    def lead_ins(self) -> dict[int, int]:
        """What opens a list, such as "The tenant must not:" or the heading "Exclusions"."""
        found = {
            each.index: heading.index
            for heading, body in self._sections
            if cue(self._discourse.excluding).search(heading.text.lower())
            for each in body
        }
        paragraphs = self._paragraphs
        for number, (*_, lead_in) in enumerate(paragraphs):
            if lead_in.kind != "prose" or not lead_in.text.endswith((":", "：")):
                continue
            for item in paragraphs[number + 1 : number + 1 + _LONGEST_LIST]:
                if item[0].kind != "prose" or _shape(item[0]) != _shape(paragraphs[number + 1][0]):
                    break
                found[item[0].index] = lead_in.index
                if item[1:] and sum(each.words for each in item) > _LONGEST_ITEM:
                    break
        return found

    @cached_property
    def subjects(self) -> dict[int, int]:
        """A heading such as "Results in Leeds" beside "Results in Bristol", unless the sentence has it."""
        return {
            each.index: heading.index
            for heading, body in self._sections
            if (marks := self._marks.get(heading.index))
            for each in body
            if marks.isdisjoint(_MARK.findall(each.text))
        }

    @cached_property
    def _questions(self) -> dict[int, int]:
        """The heading or the turn that asks what a paragraph answers."""
        return {
            answer[0].index: asked[-1].index
            for asked, answer in pairwise(self._paragraphs)
            if asked[-1].text.endswith(("?", "？"))
            and (asked[-1].kind == "heading" or asked[-1].index in self._turns)
        }

    @cached_property
    def _turns(self) -> dict[int, int]:
        """In a transcript, the sentence that names the speaker."""
        turns = [(found[0], each) for each in self._paragraphs if (found := _SPEAKER.match(each[0].text))]
        counts = Counter(speaker for speaker, _ in turns)
        if sum(count >= _LEAST_TURNS for count in counts.values()) < 2:
            return {}
        return {each.index: turn[0].index for _, turn in turns for each in turn}

    @cached_property
    def earlier_messages(self) -> dict[int, int]:
        """In a mail, the line that dates a message which is quoted below the newest."""
        found: dict[int, int] = {}
        dateline, has_body = None, False
        for each in self._sentences:
            if has_body and cue(self._discourse.earlier_message).match(each.text.lower()):
                dateline = each.index
            has_body = has_body or ends_sentence(each.text)
            if dateline is not None:
                found[each.index] = dateline
        return found

    @cached_property
    def column_headings(self) -> dict[int, int]:
        found: dict[int, int] = {}
        header = None
        for each in self._sentences:
            if each.kind == "row" and not each.cells:
                header = each.index
            elif each.cells and header is not None:
                found[each.index] = header
        return found

    @cached_property
    def _paragraphs(self) -> list[list[Sentence]]:
        return [list(own) for _, own in groupby(self._sentences, key=lambda each: each.paragraph)]

    @cached_property
    def _sections(self) -> list[tuple[Sentence, list[Sentence]]]:
        """Each heading but the title, with the prose under it."""
        found: list[tuple[Sentence, list[Sentence]]] = []
        for each in self._sentences[1:]:
            if each.kind == "heading":
                found.append((each, []))
            elif found and each.kind == "prose":
                found[-1][1].append(each)
        return found

    @cached_property
    def _marks(self) -> dict[int, frozenset[str]]:
        """For each heading that another is like but for names or years, its own."""
        alike: dict[tuple[str, ...], dict[int, frozenset[str]]] = {}
        for heading, _ in self._sections:
            words = _MARK.findall(heading.text)
            marks = frozenset([*self._never_small(words), *filter(str.isdigit, words)])
            rest = tuple(word for word in words if word not in marks)
            if marks and (rest or all(each in self.names or each.isdigit() for each in marks)):
                alike.setdefault(rest, {})[heading.index] = marks
        return {at: own for each in alike.values() if len({*each.values()}) > 1 for at, own in each.items()}

    @cached_property
    def _names_of_sections(self) -> set[str]:
        return set[str]().union(*self._marks.values())

    @cached_property
    def _small(self) -> set[str]:
        prose = (each.text for each in self._sentences if each.kind == "prose")
        return {word for text in prose for word in _WORD.findall(text) if word.islower()}

    def _never_small(self, words: Iterable[str]) -> set[str]:
        return {word for word in words if word[0].isupper() and word.lower() not in self._small}


def _shape(item: Sentence) -> tuple[bool, bool]:
    """The items of one list look alike."""
    is_small = item.text[0].islower()
    return is_small, is_small or ends_sentence(item.text)
