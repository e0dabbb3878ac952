"""A person's translations of whole sentences, and how one takes the place of its sentence."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from inkhorn.documents.text.passage import ATOMS, Mark, Passage
from inkhorn.documents.text.protection import protected_spans
from inkhorn.documents.text.segmenting import join_pieces
from inkhorn.tasks.translation.cache import Level
from inkhorn.tasks.translation.entries import checked_entries, one_line

_ATOM = re.compile(f"[{ATOMS}]")
# Word processors and spreadsheets change these as one types.
_PLAIN_FORMS = str.maketrans("’‘“”\u2010\u2011", "''\"\"--", "\xad\u200b")


class Correction(NamedTuple):
    text: str
    level: Level = "ok"
    reasons: Sequence[str] = ()
    may_be_the_models: bool = False  # as any row of a review file may


class Memory(Mapping[str, str]):
    """Sentences and their translations. White space and the shape of quotation marks make no difference."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self._sources: dict[str, str] = {}
        self._corrections: dict[str, Correction] = {}
        self._sorted: list[str] | None = None
        for source, translation in checked_entries("memory", entries):
            self.keep(source, Correction(translation))

    def keep(self, source: str, correction: Correction) -> None:
        key = memory_key(source)
        self._sources[key], self._corrections[key], self._sorted = source, correction, None

    def __getitem__(self, source: str) -> str:
        return self._corrections[memory_key(source)].text

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources.values())

    def __len__(self) -> int:
        return len(self._sources)

    def recall(self, sentence: Passage) -> Correction | None:
        """By its words, or by the way in which its file spells it."""
        found = self._corrections.get(memory_key(sentence.prose()))
        if found is None and (sentence.marks or sentence.atoms):
            return self._corrections.get(memory_key(sentence.markup()))
        return found

    def join_known(self, pieces: Sequence[Passage]) -> list[Passage]:
        """Of gaps and sentences in turn, join those that one entry covers, as a long sentence's parts."""
        if any(gap.text.strip() for gap in pieces[::2]) and self.recall((whole := _as_one(pieces))[1]):
            return whole
        joined, first = [pieces[0]], 1
        while first < len(pieces):
            best, last = (pieces[first], first), first
            run = pieces[first]
            while last + 2 < len(pieces) and self._starts_entry(run.prose()):
                last += 2
                run = join_pieces([run, pieces[last - 1], pieces[last]])
                if self.recall(run):
                    best = Passage(run.text, run.marks, run.atoms, pieces[first].line), last
            joined += best[0], pieces[best[1] + 1]
            first = best[1] + 2
        return joined

    def _starts_entry(self, text: str) -> bool:
        if self._sorted is None:
            self._sorted = sorted(self._corrections)
        key = memory_key(text)
        index = bisect_left(self._sorted, key + "\0")
        return index < len(self._sorted) and self._sorted[index].startswith(key)


def _as_one(pieces: Sequence[Passage]) -> list[Passage]:
    """A gap, a sentence and a gap, with even a speaker's name or an ornament in the sentence."""
    whole = join_pieces(pieces)
    start, end = len(whole.text) - len(whole.text.lstrip()), len(whole.text.rstrip())
    marks: list[list[Mark]] = [[], [], []]
    for mark in whole.marks:
        index = (mark.offset > start) + (mark.offset >= end)
        marks[index].append(mark._replace(offset=mark.offset - (0, start, end)[index]))
    texts = whole.text[:start], whole.text[start:end], whole.text[end:]
    return [
        Passage(text, tuple(own), whole.atoms, pieces[0].line) for text, own in zip(texts, marks, strict=True)
    ]


def memory_key(sentence: str) -> str:
    return " ".join(one_line(sentence).translate(_PLAIN_FORMS).split())


class Fitted(NamedTuple):
    """A correction in its sentence's terms: with its atoms, and with its marks if it spells them out."""

    text: str
    marks: tuple[Mark, ...] | None
    doubts: list[str]


def fit_correction(sentence: Passage, correction: str) -> Fitted:
    """All else in it is prose, which each format escapes."""
    text, lost = _with_atoms(sentence, correction)
    hidden = (sentence.text[start:end] for start, end in protected_spans(sentence.text))
    placeholders = [each for each in hidden if each.lstrip("$#").startswith(("{", "%")) and "," not in each]
    doubts = [f"The correction lacks “{each}”, so that was put back." for each in lost]
    doubts += (f"The correction lacks the placeholder {each}." for each in placeholders if each not in text)
    return Fitted(*_own_marks(sentence, text), doubts)


def _with_atoms(sentence: Passage, text: str) -> tuple[str, list[str]]:
    """Code, a field or a symbol takes the place of what it shows. One that shows nothing keeps its place."""
    lost = []
    atoms = [(found, Passage(found[0], (), sentence.atoms)) for found in _ATOM.finditer(sentence.text)]
    for found, atom in sorted(atoms, key=lambda pair: -len(pair[1].prose())):
        shown, share = one_line(atom.prose()), found.start() / len(sentence.text)
        spellings = dict.fromkeys(filter(None, (one_line(atom.markup()), shown)))
        patterns = [form.format(re.escape(each)) for each in spellings for form in (r"(?<!\w){}(?!\w)", "{}")]
        places = next(filter(None, (list(re.finditer(each, text)) for each in patterns)), [])
        if places:
            start, end = min(places, key=lambda each: abs(each.start() / len(text) - share)).span()
            text = text[:start] + found[0] + text[end:]
        elif len(atom.prose()) != 1 or not (shown.isascii() and not shown.isalnum()):  # not a mere escape
            edges = (each.start() for each in re.finditer(r"^| |(?<![.!?])[.!?]*$", text))
            start = min(edges, key=lambda offset: abs(offset / len(text) - share))
            text = f"{text[:start]} {found[0]}{text[start:]}" if start else f"{found[0]} {text}"
            lost += [shown] if shown else []
    return text, lost


def _own_marks(sentence: Passage, text: str) -> tuple[str, tuple[Mark, ...] | None]:
    """Someone who corrects "a *big* one" writes the stars too, and must not get them twice."""
    wanted = [mark for mark in sentence.marks if mark.kind != "wrap"]
    if not wanted or not all(mark.markup and not mark.is_break for mark in wanted):
        return text, None
    bare, position, marks = "", 0, []
    for mark in wanted:
        form = {"open": r"(?<![^\W_]){}(?=\S)", "close": r"(?<=\S){}(?![^\W_])"}.get(mark.kind, "{}")
        found = re.compile(form.format(re.escape(mark.markup))).search(text, position)
        if found is None:
            return text, None
        bare, position = bare + text[position : found.start()], found.end()
        marks.append(mark._replace(offset=len(bare)))
    bare += text[position:]
    return (bare, tuple(marks)) if bare.strip() else (text, None)
