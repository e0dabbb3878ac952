"""Write a translation into Markdown so that all of it stays text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from inkhorn.documents.formats.markdown.inline import InlineMarkup
from inkhorn.documents.text.passage import Mark, Passage
from inkhorn.documents.text.protection import protected_spans

_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&#${]")
# What begins a list, a heading, a quotation, a fence, a rule, a table, a definition or HTML. It ends where
# the backslash goes.
_BLOCK_START = re.compile(
    r"\d{1,9}(?=[.)](?:\s|$))"
    r"|(?=[-+*#=_:]+(?:\s|$)|[-:|]{2}|[>|]|<[A-Za-z/!?]|```|~~~|\$\$|!!!|\?\?\?|\[[^\]]{0,999}\]:|\[[ xX]\])"
)


def spell_as_text(
    passage: Passage, original: Passage, parse: Callable[[str], list[InlineMarkup]], always: str = ""
) -> str:
    """The source's own special characters, as in "a < b" or "[sic]", stay bare wherever that is harmless.

    It never is for those in `always`.
    """

    def shape(markdown: str) -> list[str]:
        return [markdown[each.start : each.end] for each in parse(markdown) if markdown[each.start] != "\\"]

    text = passage.text
    special = list(_special_offsets(passage, original))
    needed = {*_block_starts(passage, original), *_image_starts(passage)}
    needed.update(offset for offset, character in enumerate(text) if character in always)
    more = Counter(text[offset] for offset in special) - Counter(
        original.text[offset] for offset in _special_offsets(original, original)
    )
    # A backslash, or a heading's last "#", would vanish without being markup.
    new = [
        each for each in special if text[each] in more or text[each] == "\\" or text[each : each + 2] == "#"
    ]
    strict, lenient = (_with_backslashes(passage, needed.union(each)) for each in (special, new))
    return lenient if lenient == strict or shape(lenient) == shape(strict) else strict


def _special_offsets(passage: Passage, original: Passage) -> Iterator[int]:
    """But for those in the source's addresses and placeholders, which a backslash would break."""
    text = passage.text
    if not _SPECIAL.search(text):
        return
    own = {original.text[start:end] for start, end in protected_spans(original.text)}
    own = {each for each in own if not each.startswith("*")}  # two such as *.png may make an emphasis
    position = 0
    for start, end in [
        *(span for span in protected_spans(text) if text[slice(*span)] in own),
        (len(text), 0),
    ]:
        yield from (found.start() for found in _SPECIAL.finditer(text, position, start))
        position = end


def _block_starts(passage: Passage, original: Passage) -> Iterator[int]:
    """A translation may put "1." or a dash at the start of a line, where it would begin a list."""
    taken = {mark.offset for mark in passage.marks if not mark.is_break}
    before, after = _BLOCK_START.match(original.text), _BLOCK_START.match(passage.text)
    # What was harmless there still is, as in a numbered heading.
    is_dashed = original.text[:2] == passage.text[:2] in ("- ", "+ ")
    if is_dashed or (before and after and before[0] and after[0]):
        taken.add(0)
    for start in (0, *(mark.offset + 1 for mark in passage.marks if mark.is_break)):
        if start not in taken and (found := _BLOCK_START.match(passage.text, start)):
            yield found.end()


def _image_starts(passage: Passage) -> Iterator[int]:
    """An exclamation mark would make an image of the link after it."""
    for mark in passage.marks:
        if mark.markup.startswith("[") and mark.kind == "open" and passage.text.endswith("!", 0, mark.offset):
            yield mark.offset - 1


def _with_backslashes(passage: Passage, offsets: Iterable[int]) -> str:
    marks = [*passage.marks, *(Mark(offset, "loose", "\\") for offset in offsets)]
    return replace(passage, marks=tuple(sorted(marks, key=lambda mark: mark.offset))).markup()
