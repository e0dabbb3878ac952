"""Answer questions about one document: find an excerpt, have a model read it, and hold it to the words."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from inkhorn.languages.discourse import cue, discourse_of
from inkhorn.languages.everyday_words import ASKING_PARTIES
from inkhorn.runtime.progress import OnProgress
from inkhorn.tasks.reading.context import Context
from inkhorn.tasks.reading.interpreter import Interpreter, Translate
from inkhorn.tasks.reading.outline import Outline, Sentence
from inkhorn.tasks.reading.question import Question, readdressed, tidied
from inkhorn.tasks.reading.reader import ExcerptReader
from inkhorn.tasks.reading.search import Excerpt, Hit
from inkhorn.tasks.reading.spans import find_spans
from inkhorn.tasks.reading.tables import Table, find_tables, is_about_several_rows
from inkhorn.tasks.reading.terms import terms_of

_MOST_HITS, _MOST_RERANKED = 50, 8
_MOST_READ = 2  # excerpts for one question, however long the document is
_NEAR_BEST = 0.6  # of the best score, for an excerpt to be read after it
_BASE = 0.3  # of its score is left to an excerpt in which no sentence fits
_MOST_CONTEXT = 5  # sentences
MOST_ROWS = 20
# Shares of the question's words that an excerpt has. The fewer, the surer the model must be.
_LEAST_COVERED, _HALF_COVERED, _MOSTLY_COVERED, _WELL_COVERED = 0.2, 0.55, 0.7, 0.9
_SURE_IF_HALF_COVERED, _SURE_OF_WHOLE = 0.8, 0.5
_BRIEF = 400  # words, which about fill a prompt
_EXCEPTION = re.compile(r"(?i)(?:however|but|except|unless|this does not|the only exception|an exception)\b")


class Finding(NamedTuple):
    text: str
    sentences: list[Sentence]  # to quote, in order
    main: Sentence  # the one that answers
    english: str | None = None  # the answer as the model gave it, if it read a translation
    rows_left_out: int = 0


class Inquiry:
    """Keeps the document's index, and what has been translated of it, for the next question."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._context = Context(outline)
        self._frames = self._context.frames
        self._interpreter = Interpreter(outline, self._frames)

    async def answer(
        self,
        reader: ExcerptReader,
        question: str,
        translate: Translate,
        on_progress: OnProgress | None = None,
    ) -> Finding | None:
        if not self.outline.sentences:
            return None
        english, index, query = await self._interpreter.prepare(question, translate, on_progress)
        asked = Question(english, index.weigh)
        reader.check_question(asked.text)
        hits = self._newest_first(self._reranked(index.search(tidied(query), _MOST_HITS), asked))
        tables: set[Table] = set()
        read = 0
        for hit in hits:
            excerpt, last = hit.excerpt, hit.excerpt[-1]
            if read == _MOST_READ or (read and hit.score < _NEAR_BEST * hits[0].score):
                break
            if last.cells:
                if self._tables[last.index] in tables:
                    continue
                tables.add(self._tables[last.index])
                rows, cell = self._rows_for(hit, hits, asked.text)
                if cell or rows[1:]:
                    shown = rows[:MOST_ROWS]
                    return Finding(cell or quoted(shown), shown, rows[0], None, len(rows) - len(shown))
                if not rows:
                    continue
                excerpt = [*excerpt[:-1], *rows]
            read += 1
            texts = await self._interpreter.in_english(excerpt, translate)
            lines = dict(zip(excerpt, texts, strict=True))
            if asked.is_closed:
                finding = await self._decide(reader, lines, asked)
            else:
                finding = await self._point(reader, lines, asked, may_insist=read == 1)
            if finding:
                return await self._in_own_words(finding, translate)
        if self._is_brief and not asked.is_closed and not asked.wants_holder_of_role():
            finding = await self._read_whole(reader, asked, translate)
            if finding:
                return await self._in_own_words(finding, translate)
        return self._with_all_words(query, hits[0].excerpt) if hits and index.language != "en" else None

    def _with_all_words(self, question: str, excerpt: Excerpt) -> Finding | None:
        """A rough translation may render one word in two ways, but the originals still match."""
        language = self.outline.language
        wanted = set(terms_of(" ".join(re.findall(r"\w{5,}", question.partition(" ")[2])), language))
        for each in excerpt if wanted else ():
            if each.kind == "prose" and wanted <= set(terms_of(each.text, language)):
                sentences = self._with_context([each], excerpt)
                return Finding(quoted(sentences), sentences, each)
        return None

    async def _read_whole(
        self, reader: ExcerptReader, asked: Question, translate: Translate
    ) -> Finding | None:
        """Search misses "When is my surgery?" where a letter says "operation". A model does not."""
        # Rules have had their say on tables.
        sentences = [each for each in self.outline.sentences if not each.cells]
        lines = dict(zip(sentences, await self._interpreter.in_english(sentences, translate), strict=True))
        question = readdressed(asked.text, self._party)
        if not reader.is_trained or not any(each.kind == "prose" for each in lines):
            return None
        lines = _fitting(reader, lines, asked, question)
        reply = await reader.point(list(lines.values()), question)
        if reply.probability < _SURE_OF_WHOLE:
            return None
        finding = self._locate(reply.text, lines, asked)
        if finding is None or asked.is_of_another(lines[finding.main]):
            return None
        named = self._names_around(finding) | self._frames.names_in(self.outline.title)
        return finding if self._names_asked(asked) <= named else None

    @cached_property
    def _is_brief(self) -> bool:
        return sum(each.words for each in self.outline.sentences if not each.cells) <= _BRIEF

    def _reranked(self, hits: list[Hit], asked: Question) -> list[Hit]:
        """An excerpt rises if one sentence has what is asked, and not just its words here and there."""
        if asked.has_subject or self.outline.language != "en":
            hits = [each for each in hits if each.score]
        if self.outline.language != "en":
            return hits

        def rescored(hit: Hit) -> Hit:
            fit = max(asked.fit(self._in_place(each)) for each in hit.excerpt)
            return hit._replace(score=(hit.score + 0.1) * (_BASE + fit))

        first = hits[:_MOST_RERANKED] if asked.has_subject else hits
        rest = [each._replace(score=each.score * _BASE) for each in hits[len(first) :]]
        return sorted(map(rescored, first), key=lambda each: -each.score) + rest

    def _newest_first(self, hits: list[Hit]) -> list[Hit]:
        """A reply may change what an earlier mail said, so it is read first if it is about the matter."""
        newest = (each for each in hits if each.excerpt[-1].index not in self._frames.earlier_messages)
        first = next(newest, None)
        if first is None or not first.score:
            return hits
        return [first, *(each for each in hits if each is not first)]

    def _in_place(self, sentence: Sentence) -> str:
        """An item of a list reads on from what opens the list, and a result from its heading."""
        frames = (each.get(sentence.index) for each in (self._frames.subjects, self._frames.lead_ins))
        above = [self.outline.sentences[each].text for each in frames if each is not None]
        return " ".join([*above, sentence.labelled])

    def _names_asked(self, asked: Question) -> set[str]:
        return self._frames.names_in(asked.text.partition(" ")[2])

    def _names_around(self, finding: Finding) -> set[str]:
        return self._frames.names_in(f"{finding.main.heading} {quoted(finding.sentences)}")

    def _is_of_someone_else(self, asked: Question, finding: Finding) -> bool:
        """Asked about Leeds, a model answers from "Results in Bristol" or from "Bristol has twelve"."""
        main, wanted = finding.main, self._names_asked(asked)
        if self.outline.language != "en" or not wanted or wanted & self._names_around(finding):
            return False
        subject = main.text.split()[0]
        is_named = main.kind == "prose" and subject in self._frames.names and subject not in finding.text
        return is_named or main.index in self._frames.subjects

    def _is_disputed(self, asked: Question, sentence: Sentence) -> bool:
        """Then its words alone would pass for the fact, unless the question is about the claim itself."""
        words = discourse_of("en")
        is_about_claim = cue(f"{words.claim}|{words.proposal}|{words.hearsay}|propos|suggest|^who\\b")
        return self._context.is_disputed(sentence) and not is_about_claim.search(asked.text.lower())

    def english_quote(self, finding: Finding) -> str | None:
        return self._interpreter.translation_of(finding.sentences)

    async def _in_own_words(self, finding: Finding, translate: Translate) -> Finding:
        if finding.english is None:
            return finding
        own = await self._interpreter.own_words(finding.english, finding.main, translate)
        return finding._replace(text=own)

    @cached_property
    def _tables(self) -> dict[int, Table]:
        return find_tables(self.outline.sentences)

    @cached_property
    def _party(self) -> str | None:
        """Who asks, in a contract that does not say "you"."""
        words = Counter(
            re.findall(r"\b(?:[Tt]he [A-Za-z]+|[Yy]ou)\b", " ".join(self.outline.paragraphs[:500]))
        )
        counts = {
            party: sum(count for each, count in words.items() if each.lower() == f"the {party.lower()}")
            for party in ASKING_PARTIES.split()
        }
        party = max(counts, key=counts.__getitem__)
        return party if counts[party] > max(1, words["you"] + words["You"]) else None

    def _rows_for(self, hit: Hit, hits: Sequence[Hit], question: str) -> tuple[list[Sentence], str | None]:
        table = self._tables[hit.excerpt[-1].index]
        if self.outline.language == "en":
            return table.look_up(question)
        alike = (each.excerpt[-1] for each in hits if each.score > 0.9 * hit.score)
        rows = sorted((each for each in alike if self._tables.get(each.index) is table), key=_order)
        return [] if is_about_several_rows(question) else rows, None

    async def _point(
        self, reader: ExcerptReader, lines: dict[Sentence, str], asked: Question, *, may_insist: bool
    ) -> Finding | None:
        covered = asked.coverage(text := " ".join(lines.values()))
        if covered < _LEAST_COVERED or (covered < _MOSTLY_COVERED and asked.is_of_another(text)):
            return None
        question = readdressed(asked.text, self._party)
        lines = _fitting(reader, lines, asked, question)
        reply = await reader.point(list(lines.values()), question)
        is_said = max(asked.coverage(each) for each in lines.values()) >= _WELL_COVERED
        insists = may_insist and is_said and not reply.text
        if insists:
            reply = await reader.point(list(lines.values()), question, insist=True)
        if covered < _HALF_COVERED and reply.probability < _SURE_IF_HALF_COVERED:
            return None
        finding = self._locate(reply.text, lines, asked)
        if finding and insists:  # the model must answer something, so the sentence has to vouch for it
            said = " ".join([finding.main.heading, *(lines.get(each, "") for each in finding.sentences)])
            return finding if asked.coverage(said) >= _MOSTLY_COVERED else None
        return finding

    def _locate(self, written: str, lines: dict[Sentence, str], asked: Question) -> Finding | None:
        """Of the places that have the written words, the one whose sentence is most like the question."""
        if not asked.admits(written):
            return None
        is_translated = self.outline.language != "en"
        texts = {each: text if is_translated else each.text for each, text in lines.items()}
        starts, at = {}, 0
        for each, text in texts.items():
            starts[each], at = at, at + len(text) + 1
        joined = " ".join(texts.values())
        found = []
        for start, end in find_spans(written, joined):
            within = [
                each for each in texts if starts[each] < end and start < starts[each] + len(texts[each])
            ]
            main = max(within, key=lambda each: (each.kind != "heading", asked.coverage(lines[each])))
            if any(each.paragraph != main.paragraph for each in within):
                start, end = max(start, starts[main]), min(end, starts[main] + len(texts[main]))
                within = [main]
            fit = main.kind != "heading", asked.fit(lines[main])
            words = joined[start:end]
            lacks_unit = asked.wants_unit() and main.kind != "row" and not re.match(r"[ -]?\w", joined[end:])
            if not any(map(str.isalpha, words)) and (
                lacks_unit or (main.kind, start) == ("heading", starts[main])
            ):
                continue  # it numbers a clause or a house
            finding = Finding(
                words, self._with_context(within, lines), main, words if is_translated else None
            )
            if asked.is_opposite_of(lines[main]) or self._is_of_someone_else(asked, finding):
                continue
            if self._is_disputed(asked, main):
                finding = Finding(quoted(finding.sentences), finding.sentences, main)
            found.append((fit, finding))
        return max(found, key=lambda each: each[0])[1] if found else None

    async def _decide(
        self, reader: ExcerptReader, lines: dict[Sentence, str], asked: Question
    ) -> Finding | None:
        """Yes or no if the sentences have all that is asked and the model is sure. Else they speak alone."""

        def text_of(sentences: Sequence[Sentence]) -> str:
            return " ".join(lines[each] for each in sentences)

        headings = text_of([each for each in lines if each.kind == "heading"])
        body = [each for each in lines if each.kind != "heading"] or list(lines)
        main = max(
            body,
            key=lambda each: asked.fit(
                lines[each] if self.outline.language != "en" else self._in_place(each)
            ),
        )
        chosen = self._with_context([main], lines)
        other = max(body, key=lambda each: asked.coverage(text_of([*chosen, each])))
        is_apart = asked.coverage(text_of([*chosen, other])) > asked.coverage(text_of(chosen)) + 0.05
        exceptions = [each for each in body if each.index == main.index + 1 and _EXCEPTION.match(lines[each])]
        is_whole = asked.coverage(f"{headings} {text_of(chosen)}") >= _WELL_COVERED
        chosen = self._with_context([main, *exceptions, *[other] * is_apart], lines)
        is_about_it = main.cells or asked.has_object_in(text_of(chosen))
        if not is_about_it and asked.coverage(f"{headings} {text_of(chosen)}") < _HALF_COVERED:
            return None
        if self._is_of_someone_else(asked, Finding(quoted(chosen), chosen, main)):
            return None
        verdict, question = None, readdressed(asked.text, self._party)
        texts = [lines[each] for each in chosen]
        is_open = asked.offers_choice or asked.asks_state_beyond(text_of(chosen))
        is_hearsay = cue(discourse_of("en").hearsay).search(lines[main].lower())
        is_open = is_open or bool(is_hearsay) or any(self._is_disputed(asked, each) for each in chosen)
        if is_whole and not is_open and reader.fits(texts, question):
            verdict = await reader.judge(texts, question)
        return Finding(verdict or quoted(chosen), chosen, main)

    def _with_context(self, sentences: Sequence[Sentence], excerpt: Collection[Sentence]) -> list[Sentence]:
        """With the lines that they are read under, and what they lean on in their paragraph."""
        found = set(sentences)
        for each in sentences:
            around = self._context.around(each.index, _MOST_CONTEXT) or []
            frames = [] if each.cells else self._frames.of(each.index)
            found.update(
                other
                for other in excerpt
                if other.index in frames or (other.index in around and other.paragraph == each.paragraph)
            )
        return sorted(found, key=_order)


def _fitting(
    reader: ExcerptReader, lines: dict[Sentence, str], asked: Question, question: str
) -> dict[Sentence, str]:
    """An excerpt that is dense with figures may not fit a prompt. Then its least likely sentences go."""
    lines = dict(lines)
    while not reader.fits(list(lines.values()), question):
        worst = min(lines, key=lambda each: asked.coverage(lines[each]))
        if len(lines) > 1:
            del lines[worst]
            continue
        text = lines[worst]
        parts = text[: 2 * len(text) // 3], text[len(text) // 3 :]
        lines[worst] = max(parts, key=asked.coverage)
    return lines


def _order(sentence: Sentence) -> int:
    return sentence.index


def quoted(sentences: Excerpt) -> str:
    """A line break stands between those that do not follow each other in one paragraph."""
    text = ""
    for before, each in zip([None, *sentences], sentences, strict=False):
        follows = before and (before.paragraph, before.index + 1) == (each.paragraph, each.index)
        text += (" " if follows else "\n") * bool(before) + each.text
    return text
