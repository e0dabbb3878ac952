"""What must be quoted with a sentence, so that it says what it says in its place."""

import re
from functools import cached_property

from inkhorn.documents.text.sentences import ends_sentence
from inkhorn.languages.discourse import cue, discourse_of
from inkhorn.tasks.reading.frames import Frames
from inkhorn.tasks.reading.outline import Outline, Sentence

_LEAD = re.compile(r"\W*+(?:\d+(?:\.\d+)*\.?\s+)?")
_WORD = re.compile(r"[^\W\d_]+")
_OPENS_SPEECH = re.compile(r"(?:^|(?<=[\s(:]))[\"“„«»‘'](?=\s?\w)|[「『]")
_CLOSES_SPEECH = re.compile(r"(?<=\S)[\"”“«»](?!\w)|(?<=[.,!?])[’']|\s»(?!\w)|[」』]")
_AFTER_SPEECH = re.compile(r"[,!?][\"”’'] |[\"”“«»], ")
_LONGEST_BARE = 4  # words of a decision that does not say what was decided
_FURTHEST = 12  # sentences between a proposal and what became of it


class Context:
    def __init__(self, outline: Outline) -> None:
        self._sentences = outline.sentences
        self._discourse = discourse_of(outline.language)
        self.frames = Frames(outline)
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

    def restricts(self, sentence: Sentence) -> bool:
        """Whether it limits the one before it, as "This does not apply to children" does."""
        before = self._neighbour(sentence, -1)
        is_beside = before is not None and before.paragraph == sentence.paragraph
        return is_beside and cue(self._discourse.restriction).match(_opening(sentence)) is not None

    def is_disputed(self, sentence: Sentence) -> bool:
        """Whether it is a claim or a proposal on which the text goes on to rule."""
        return bool(self._verdict(sentence)) and not sentence.text.endswith((":", "："))

    def _find_needs(self, sentence: Sentence) -> list[int]:
        needs = self.frames.of(sentence.index)
        if sentence.kind != "prose":
            return needs
        needs += self._verdict(sentence)
        if (after := self._neighbour(sentence, 1)) and self.restricts(after):
            needs.append(after.index)
        before = self._neighbour(sentence, -1)
        is_first = before is None or before.paragraph != sentence.paragraph
        if is_first and sentence.index in self.frames.lead_ins:
            return needs
        if is_first and (topic := self._topic(sentence)) is not None:
            needs.append(topic)
        elif self._goes_on(sentence):
            needs.append(sentence.index - 1)
        elif proposal := self._proposal(sentence):
            needs += proposal
        elif before and self._leans(sentence, before):
            needs.append(before.index)
        elif not before and sentence.index > 1 and self._has_loose_pronoun(sentence):
            needs.append(sentence.index - 1)  # a heading or a row says who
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
        if cue(words.denial).match(_opening(after)) or text.endswith((":", "：")):
            return [after.index]
        if cue(words.claim).search(text):
            later = self._paragraph_from(sentence, 1)
            refusals = [each.index for each in later if cue(words.refusal).search(each.text.lower())]
            return [after.index, *refusals[:1]]
        if cue(words.proposal).search(text) and not cue(words.decision).search(text):
            later = self._paragraph_from(sentence, 1)
            return [each.index for each in later if cue(words.decision).search(each.text.lower())][:1]
        return []

    def _is_note(self, sentence: Sentence) -> bool:
        """Whether it gives a decision without its subject, as "Deferred to May" does."""
        opening, decision = _opening(sentence), cue(self._discourse.decision)
        is_bare = sentence.words <= _LONGEST_BARE and decision.search(opening)
        return bool(is_bare or decision.match(opening)) and ":" not in sentence.text[:20]

    def _topic(self, sentence: Sentence) -> int | None:
        """The heading that a note is about."""
        is_note = self._is_note(sentence)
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

    def _proposal(self, sentence: Sentence) -> list[int]:
        """What "The motion was carried" or "This was refused" speaks of."""
        words, opening = self._discourse, _opening(sentence)
        is_loose = cue(words.decision).search(opening) and cue(words.pointing).match(opening)
        if not (is_loose or self._is_note(sentence) or cue(words.the_proposal).search(opening)):
            return []
        earlier = self._paragraph_from(sentence, -1)
        proposals = [each for each in earlier if cue(words.proposal).search(each.text.lower())]
        return [each.index for each in proposals[:1] or earlier[:2]]

    def _leans(self, sentence: Sentence, before: Sentence) -> bool:
        words, opening = self._discourse, _opening(sentence)
        is_first = before.paragraph != sentence.paragraph
        if sentence.index in self.speech:
            parts = _AFTER_SPEECH.split(sentence.text, maxsplit=1)
            speaker = " ".join(parts[1].split()[:3]) if parts[1:] else ""
            return self.speech[sentence.index] or not self.frames.names_in(speaker)
        if self.restricts(sentence):
            return True
        if cue(words.leaning).match(opening) or cue(words.denial).match(opening):
            return True
        if not is_first and cue(words.claim).search(before.text.lower()):
            return True
        if self._has_loose_pronoun(sentence):
            return True
        if words.keeps_subjects or is_first:
            return False
        first_word = "".join(_WORD.findall(sentence.text)[:1])
        return not (first_word in self.frames.names or cue(words.openers, whole=True).match(opening))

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
        count, opens_with_name = len(before.split()), self.frames.names.intersection(before.split()[:1])
        if count <= 2 and "," not in before:
            return not opens_with_name
        # "Last year it" and "In the end, she" have only an adverbial before the subject.
        is_subject = before.rstrip().endswith(",") or count <= 3 or before.split()[-1].isdigit()
        return is_subject and count <= 8 and not opens_with_name


def _opening(sentence: Sentence) -> str:
    """In lower case, without a clause's number or a quotation mark."""
    lead = _LEAD.match(sentence.text)
    return sentence.text[lead.end() if lead else 0 :].lower()
