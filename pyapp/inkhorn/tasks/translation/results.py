"""What a `Translator` gives: the translation, and how far each of its sentences can be trusted."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from inkhorn.tasks.translation.cache import Level
from inkhorn.tasks.translation.segments import Bitext, Segment


@dataclass(frozen=True)
class TranslatedSegment:
    """A sentence without its markup. Text that a reader left out is a kept segment without words."""

    source: str
    text: str
    place: str
    level: Level
    reasons: list[str]


@dataclass(frozen=True)
class Translation:
    text: str
    source: str  # the language
    to: str
    models: list[str]
    segments: list[TranslatedSegment] = field(repr=False)
    notes: list[str] = field(repr=False)  # whole sentences on what its models cannot do well


@dataclass(frozen=True)
class FileTranslation(Translation):
    """Its `text` is the file's prose."""

    data: bytes = field(repr=False)
    name: str


def translated_name(name: str | os.PathLike[str], mark: str) -> str:
    """With the `mark`, such as "de", before the suffix. A template that is filled in is no longer one."""
    path = PurePath(name)
    return f"{path.stem}.{mark}{'.po' if path.suffix.lower() == '.pot' else path.suffix}"


def translated_segments(bitext: Bitext) -> list[TranslatedSegment]:
    lined = [(each.line, _translated(each)) for each in bitext.segments]
    for omission in bitext.omissions:
        reason = omission.reason[:1].upper() + omission.reason[1:]
        lined.append(
            (omission.line, TranslatedSegment("", "", bitext.place(omission.line), "kept", [reason]))
        )
    return [
        segment for _, segment in (sorted(lined, key=lambda each: each[0]) if bitext.omissions else lined)
    ]


def _translated(segment: Segment) -> TranslatedSegment:
    level: Level = segment.level if segment.is_finished else "kept"
    reasons: Sequence[str] = segment.reasons if segment.is_finished else ["It was stopped."]
    return TranslatedSegment(segment.source_words, segment.translated_words, segment.place, level, [*reasons])
