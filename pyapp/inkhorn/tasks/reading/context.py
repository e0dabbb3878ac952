"""What must be quoted with a sentence, so that it says what it says in its place."""

import re
from functools import cached_property

from inkhorn.documents.text.sentences import ends_sentence
from inkhorn.languages.discourse import cue, discourse_of
from inkhorn.tasks.reading.outline import Outline, Sentence

_LEAD = re.compile(r"\W*+(?:\d+(?:\.\d+)*\.?\s+)?")
_WORD = re.compile(r"[^\W\d_]+")
_CAPITALISED = re.compile(r"(?<=[\w,;] )[^\W\d_a-z][^\W\d_]+")
_OPENS_SPEECH = re.compile(r"(?:^|(?<=[\s(:]))[\"“„«»‘'](?=\s?\w)|[「『]")
_CLOSES_SPEECH = re.compile(r"(?<=\S)[\"”“«»](?!\w)|(?<=[.,!?])[’']|\s»(?!\w)|[」』]")
_AFTER_SPEECH = re.compile(r"[,!?][\"”’'] |[\"”“«»], ")
_LONGEST_LIST = 30
_FURTHEST = 12  # sentences between a proposal and what became of it


class Context:
    def __init__(self, outline: Outline) -> None:
        self._sentences = outline.sentences
        self._discourse = discourse_of(outline.language)
        self._capitalises_nouns = outline.language == "de"
        self._needs: dict[int, list[int]] = {}

    def around(self, index: int, most: int) -> list[int] | None:
        """The sentence with all that it needs, in order. None if that is more than `most` sentences."""
        found, pending = {index}, [index]
        while pending and len(found) <= most:
            current = pending.pop()
            if current not in self._needs:
                self._needs[current] = self._find_needs(self._sentences[current])
            pending += (each for each in self._needs[current] if each not in found)
            found.update(pending)
        return sorted(found) if len(found) <= most else None

    @cached_property
    def speech(self) -> dict[int, bool]:
        """The sentences that open within quotation marks, and whether those were opened before them."""
        found: dict[int, bool] = {}
        is_open, paragraph = False, -1
        for each in self._sentences:
            is_open, paragraph = is_open and each.paragraph == paragraph, each.paragraph
            starts = [mark.start() for mark in _OPENS_SPEECH.finditer(each.text)]
            ends = [mark.start() for mark in _CLOSES_SPEECH.finditer(each.text)]
            if is_open or starts[:1] == [0]:
                found[each.index] = is_open
            if starts or ends:
                is_open = max(starts, default=-1) > max(ends, default=-1)
        return found

    @cached_property
    def lead_ins(self) -> dict[int, int]:
        """For each item of a list, the sentence that opens it, such as "The tenant must not:"."""
        found: dict[int, int] = {}
        sentences = self._sentences
        for lead_in in (
            each for each in sentences if each.kind == "prose" and each.text.endswith((":", "："))
        ):
            items = sentences[lead_in.index + 1 : lead_in.index + 1 + _LONGEST_LIST]
            for item in items:
                is_alone = all(
                    each.paragraph != item.paragraph for each in sentences[item.index + 1 : item.index + 2]
                )
                if item.kind != "prose" or (item is not items[0] and _shape(item) != _shape(items[0])):
                    break
                found[item.index] = lead_in.index
                if not is_alone:
                    break
        return found

    @cached_property
    def _names(self) -> set[str]:
        """The words that have a capital in mid-sentence, and are never written small."""
        prose = [each.text for each in self._sentences if each.kind == "prose"]
        small = {word for text in prose for word in _WORD.findall(text) if word.islower()}
        words = (word for text in prose for word in _CAPITALISED.findall(text))
        return {word for word in words if word[0].isupper() and word.lower() not in small}

    def _find_needs(self, sentence: Sentence) -> list[int]:
        if sentence.kind != "prose":
            return []
        needs = [*self._verdict(sentence)]
        if sentence.index in self.lead_ins:
            needs.append(self.lead_ins[sentence.index])
        elif (topic := self._topic(sentence)) is not None:
            needs.append(topic)
        elif self._goes_on(sentence):
            needs.append(sentence.index - 1)
        elif (proposal := self._proposal(sentence)) is not None:
            needs.append(proposal)
        elif (before := self._neighbour(sentence, -1)) and self._leans(sentence, before):
            needs.append(before.index)
        return needs

    def _neighbour(self, sentence: Sentence, step: int) -> Sentence | None:
        index = sentence.index + step
        is_prose = 0 <= index < len(self._sentences) and self._sentences[index].kind == "prose"
        return self._sentences[index] if is_prose else None

    def _paragraph_from(self, sentence: Sentence, step: int) -> list[Sentence]:
        """The sentences before or after it in its paragraph, or in its section if it stands alone."""
        found: list[Sentence] = []
        while len(found) < _FURTHEST and (other := self._neighbour(found[-1] if found else sentence, step)):
            found.append(other)
        return [each for each in found if each.paragraph == sentence.paragraph] or found[:2]

    def _verdict(self, sentence: Sentence) -> list[int]:
        """What the text goes on to say of a claim or a proposal."""
        words, text, after = self._discourse, sentence.text.lower(), self._neighbour(sentence, 1)
        if not after:
            return []
        if cue(words.claim).search(text) or cue(words.denial).match(_opening(after)):
            return [after.index]
        if text.endswith((":", "：")):
            return [after.index]
        if cue(words.proposal).search(text) and not cue(words.decision).search(text):
            later = self._paragraph_from(sentence, 1)
            return [each.index for each in later if cue(words.decision).search(each.text.lower())][:1]
        return []

    def _topic(self, sentence: Sentence) -> int | None:
        """A note such as "Deferred to May" is about the heading above it."""
        opening = _opening(sentence)
        is_note = cue(self._discourse.decision).match(opening) and ":" not in opening[:20]
        earlier = self._sentences[max(0, sentence.index - _FURTHEST) : sentence.index] if is_note else []
        return next((each.index for each in reversed(earlier) if each.kind == "heading"), None)

    def _goes_on(self, sentence: Sentence) -> bool:
        """As "means the owner." does, from the line before it."""
        before = self._sentences[sentence.index - 1] if sentence.index else None
        is_small = sentence.text.split()[0].isalpha() and sentence.text.split()[0].islower()
        return bool(
            before
            and is_small
            and not ends_sentence(before.text)
            and not before.text[0].islower()
            and before.text[-1] != ","
        )

    def _proposal(self, sentence: Sentence) -> int | None:
        """The one that "The motion was carried" speaks of."""
        words = self._discourse
        if not cue(words.the_proposal).search(sentence.text.lower()):
            return None
        earlier = self._paragraph_from(sentence, -1)
        proposals = (each for each in earlier if cue(words.proposal).search(each.text.lower()))
        found = next(proposals, earlier[-1] if earlier else None)
        return found.index if found else None

    def _leans(self, sentence: Sentence, before: Sentence) -> bool:
        words, opening = self._discourse, _opening(sentence)
        is_first = before.paragraph != sentence.paragraph
        if sentence.index in self.speech:
            parts = _AFTER_SPEECH.split(sentence.text, maxsplit=1)
            speaker = " ".join(parts[1].split()[:3]) if parts[1:] else ""
            return self.speech[sentence.index] or not self._has_name(speaker)
        if cue(words.leaning).match(opening) or cue(words.denial).match(opening):
            return True
        if not is_first and cue(words.claim).search(before.text.lower()):
            return True
        if self._has_loose_pronoun(sentence):
            return True
        if words.keeps_subjects or is_first:
            return False
        first_word = "".join(_WORD.findall(sentence.text)[:1])
        return not (first_word in self._names or cue(words.openers, whole=True).match(opening))

    def _has_loose_pronoun(self, sentence: Sentence) -> bool:
        """One that comes before anything in the sentence that it could stand for."""
        words, opening = self._discourse, _opening(sentence)
        found = cue(words.pronouns, whole=True).search(opening)
        if not found or cue(words.impersonal).match(opening, found.start()):
            return False
        start = len(sentence.text) - len(opening)
        before = sentence.text[start : start + found.start()]
        if self._capitalises_nouns and before and sentence.text[start + found.start() :][:1].isupper():
            return False  # the polite "Sie"
        count = len(before.split())
        if count <= 2 and "," not in before:
            return not any(word in self._names for word in before.split()[:1])
        # "Last year it" and "In the end, she" have only an adverbial before the subject.
        is_subject = before.rstrip().endswith(",") or count <= 3 or before.split()[-1].isdigit()
        return is_subject and count <= 8 and not any(word in self._names for word in before.split()[:1])

    def _has_name(self, text: str) -> bool:
        return any(word in self._names for word in _WORD.findall(text))


def _opening(sentence: Sentence) -> str:
    """In lower case, without a clause's number or a quotation mark."""
    lead = _LEAD.match(sentence.text)
    return sentence.text[lead.end() if lead else 0 :].lower()


def _shape(item: Sentence) -> tuple[bool, bool]:
    """The items of one list look alike."""
    is_small = item.text[0].islower()
    return is_small, is_small or ends_sentence(item.text)
