"""SRT and WebVTT.

Only the words of cues are replaced; times, numbers, settings, notes and styles are never parsed and written
again, which is where subtitle libraries lose things.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from inkhorn.documents.document import Edit, Omission, TextDocument, line_spans
from inkhorn.documents.formats.structure import is_json
from inkhorn.documents.text.passage import MarkKind, Passage, PassageBuilder
from inkhorn.documents.text.sentences import ends_sentence, has_sentence_end, starts_sentence
from inkhorn.errors import DocumentError

_TIME = r"(-?(?:\d{1,4}:-?){1,2}\d{1,2})(?:[,.:]-?(\d{1,9}))?"
# With one dash, only fractions of a second tell it from the words "10:30 -> 11:00".
_TIMING = re.compile(rf"\s*+{_TIME}\s*+(?:--+|(?<=\d{{3}})-|(?<=\d{{3}}\s)-)>\s*{_TIME}")
# A ruby's reading stands above its word, and is no part of the sentence.
_READING = r"<r[tp]\b[^<>]{0,200}>(?:(?!</?r[tpu]).){0,200}(?:</r[tp]>)?"
_TAG = rf"(?:{_READING}|</?[A-Za-z\d][^<>]{{0,200}}>|\{{(?:\\|[A-Za-z]:)[^{{}}]{{0,200}}\}}|\\[Nnh])"
_TAGS = re.compile(f"({_TAG})")
_LEAD = re.compile(rf"(?:{_TAG}|\s|[-–—](?!\d)|>>|&gt;|[♪♫#])*+(?P<dots>\.\.\.+|…)?")
_NEW_VOICE = re.compile(r"^(?:<[^<>]*>|\s)*(?:[-–—♪♫#]|>>|&gt;|<v[ .])")
_LABEL = re.compile(r"[A-Z][A-Z .]{1,20}:|[(\[]")
_DOTS = re.compile(r"(?:\.\.\.|…)$")
_VTT_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_VTT_LANGUAGE = re.compile(
    r"\s*+(?:(?:(?!-->)[^\r\n])++(?:\r\n?|\n))+?Language[ \t]*+[:=][ \t]*+([\w-]++)", re.IGNORECASE
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_VTT_ENTITY = re.compile(r"&#?\w{1,32};?")
# SRT has no escapes of its own, and not every player knows entities: only what would be markup becomes one.
_SRT_MARKUP = re.compile(r"<(?=[A-Za-z/!?]|\d[^<>]*>)|&(?=#?\w+;)|\{(?=\\|[A-Za-z]:)|\\(?=[Nnh])|[\r\n]")
_VTT_MARKUP = re.compile(rf"[<>&]|{_SRT_MARKUP.pattern}")
_LONGEST_SILENCE = 3.0  # seconds inside one sentence
_LONGEST_RUN = 250  # characters; automatic captions have no full stops


class _CueLine(NamedTuple):
    number: int
    start: int  # of the words, inside the tags and dashes around them
    end: int
    words: str
    line_end: int
    cue: int
    cue_start: int
    times: tuple[float, float]
    is_new_voice: bool
    leading_dots: int


class _Subtitles(TextDocument):
    is_dialogue = True

    @cached_property
    def _cues(self) -> list[tuple[int, str]]:
        """The line of each cue's times, and its number: the file's own, or else its position."""
        cues: list[tuple[int, str]] = []
        above = ""
        for line, (start, end) in enumerate(line_spans(self.source), 1):
            if _TIMING.match(self.source, start, end):
                cues.append((line, above if re.fullmatch(r"\d{1,9}", above) else str(len(cues) + 1)))
            above = self.source[start:end].strip()
        return cues

    def place(self, line: int) -> str:
        index = bisect_right(self._cues, line, key=lambda cue: cue[0])
        return f"cue {self._cues[index - 1][1]}" if index else super().place(line)

    def spell(self, passage: Passage, original: Passage) -> str:
        return passage.markup(lambda text: _SRT_MARKUP.sub(_as_entity, re.sub("(?<!-)--+>", "→", text)))


class _WebVtt(_Subtitles):
    def spell(self, passage: Passage, original: Passage) -> str:
        return passage.markup(lambda text: _VTT_MARKUP.sub(_as_entity, text))

    def edits(self, passages: Sequence[Passage], language: str | None) -> list[Edit]:
        edits = super().edits(passages, language)
        if edits and language and (found := _VTT_LANGUAGE.match(self.source)):
            edits.append(Edit(*found.span(1), language))
        return edits


def _as_entity(found: re.Match[str]) -> str:
    return html.escape(found[0]) if found[0] in "<>&" else f"&#{ord(found[0])};"


def _unescape(text: str, is_vtt: bool) -> str:
    """In SRT, only with the semicolon: "cut&copy" is no entity there."""
    return (_VTT_ENTITY if is_vtt else _ENTITY).sub(lambda found: html.unescape(found[0]), text)


def read_subtitles(source: str) -> TextDocument:
    is_vtt = source.lstrip().upper().startswith("WEBVTT")
    if not is_vtt and not any(_TIMING.match(source, *span) for span in line_spans(source)):
        raise DocumentError(
            "The file has no subtitles: no line has times such as 00:00:01,000 --> 00:00:04,000."
        )
    lines: list[_CueLine] = []
    data: list[int] = []
    for _, together in groupby(_cue_lines(source, is_vtt), lambda line: line.cue):
        cue = list(together)
        if is_json(source[cue[0].cue_start : cue[-1].line_end]):
            data.append(cue[0].number)
        else:
            lines += cue
    passages = [_passage(source, run, is_vtt) for run in _runs(lines)]
    return (_WebVtt if is_vtt else _Subtitles)(source, passages, _omissions(data, lines, source))


def _omissions(data: Sequence[int], lines: Sequence[_CueLine], source: str) -> Iterator[Omission]:
    """Each kind is named once, since a file that has it mostly has it in every cue."""
    readings = [line.number for line in lines if "<rt" in source[line.start : line.line_end]]
    for numbers, what in ((data, "cues that hold JSON data"), (readings, "the readings above ruby text")):
        if numbers:
            yield Omission(numbers[0], f"{what} ({len(numbers):,} in all).")


def _cue_lines(source: str, is_vtt: bool) -> Iterator[_CueLine]:
    spans = list(line_spans(source))
    timings = [_TIMING.match(source, *span) for span in spans]
    cue, cue_start, times, after_blank = 0, 0, None, False
    for index, (start, end) in enumerate(spans):
        if timing := timings[index]:
            cue, cue_start, after_blank = cue + 1, end, False
            times = _seconds(*timing.group(1, 2)), _seconds(*timing.group(3, 4))
            continue
        line = source[start:end]
        if not line.strip():
            after_blank = after_blank or not (is_vtt and line)  # in WebVTT, a line of spaces ends no cue
            continue
        is_identifier = after_blank and index + 1 < len(spans) and timings[index + 1]
        if is_vtt and after_blank and (is_identifier or _VTT_BLOCK.match(line)):
            times = None
        lead = _LEAD.match(line)
        assert lead is not None
        parts = _TAGS.split(line[lead.end() :])
        while len(parts) > 1 and not parts[-1].strip(" \t♪♫"):
            del parts[-2:]
        parts[-1] = parts[-1].rstrip(" \t♪♫")
        words = _unescape("".join(parts[::2]), is_vtt)
        if times and any(map(str.isalpha, words) if words.isdigit() else map(str.isalnum, words)):
            first = start + lead.end()
            is_new_voice = bool(_NEW_VOICE.match(line) or _LABEL.match(words))
            last = first + sum(map(len, parts))
            dots = len(lead["dots"] or "")
            yield _CueLine(index + 1, first, last, words, end, cue, cue_start, times, is_new_voice, dots)


def _seconds(clock: str, fraction: str | None) -> float:
    whole = sum(abs(int(part)) * 60.0**power for power, part in enumerate(reversed(clock.split(":"))))
    return (whole + float(f"0.{fraction or 0}")) * (-1 if "-" in clock else 1)


def _runs(lines: Sequence[_CueLine]) -> Iterator[Sequence[_CueLine]]:
    """Lines that share a sentence."""
    first = length = 0
    for index, line in enumerate(lines):
        length += len(line.words)
        following = lines[index + 1 : index + 4]
        if not following or not _runs_on(line, following, length):
            yield lines[first : index + 1]
            first, length = index + 1, 0


def _runs_on(line: _CueLine, following: Sequence[_CueLine], length: int) -> bool:
    below = following[0]
    if below.is_new_voice or line.words.endswith((")", "]")) or line.words == below.words:
        return False
    starts_small = below.words.lstrip("\"'“‘")[:1].islower()
    if below.cue != line.cue:
        if below.cue > line.cue + 1 or not -0.5 <= below.times[0] - line.times[1] <= _LONGEST_SILENCE:
            return False
        if length > _LONGEST_RUN and not any(has_sentence_end(each.words) for each in following):
            return False
    if _DOTS.search(line.words):
        return starts_small or below.leading_dots > 0
    if ends_sentence(line.words):
        return line.words.endswith(("Mr.", "Mrs.", "Ms.", "Dr."))
    if starts_small or line.words.endswith(","):
        return True
    if starts_sentence(below.words) and not below.words.isupper():
        return False
    # A capital may be a name, or the next line of a song. Songs have no full stops.
    return line.words.isupper() == below.words.isupper() and any(
        has_sentence_end(each.words) for each in following if each.cue <= below.cue
    )


def _passage(source: str, lines: Sequence[_CueLine], is_vtt: bool) -> Passage:
    builder = PassageBuilder()
    end = lines[0].start
    for index, line in enumerate(lines):
        if index:
            between = source[end : line.start]
            builder.mark("wrap" if between.isspace() else "cut", between)
        text = source[line.start : line.end]
        if line is not lines[-1]:
            text = _DOTS.sub("", text).rstrip()  # these dots only say that the sentence goes on
        for place, part in enumerate(_TAGS.split(text)):
            if place % 2:
                builder.mark(_kind(part), part)
            else:
                builder.text(_unescape(part, is_vtt))
        end = line.start + len(text)
    return builder.build(lines[0].number, lines[0].start, end)


def _kind(tag: str) -> MarkKind:
    if tag.startswith("\\"):
        return "cut"
    return "close" if tag.startswith(("</", "<rt", "<rp")) else "edge"
