"""Give a translation its source's special hyphens and drop caps, which belong to letters and not to words."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, pairwise

from inkhorn.documents.text.passage import ATOMS, Passage

NO_BREAK_HYPHEN, SOFT_HYPHEN = "\u2011", "\xad"
_PLAIN_HYPHENS = str.maketrans({NO_BREAK_HYPHEN: "-", SOFT_HYPHEN: None})
_WORD = re.compile(rf"[\w{NO_BREAK_HYPHEN}{SOFT_HYPHEN}-]+")
_HYPHEN_IN_WORD = re.compile(r"(?<=\w)-(?=\w)")


def restore_hyphens(passage: Passage, original: Passage) -> Passage:
    """A word that came through gets its hyphens back. If none could break in the source, none can now."""
    source = original.text
    if passage.text == source or not (NO_BREAK_HYPHEN in source or SOFT_HYPHEN in source):
        return passage
    spellings = {word.translate(_PLAIN_HYPHENS): word for word in _WORD.findall(source)}
    never_breaks = NO_BREAK_HYPHEN in source and "-" not in source

    def restore(text: str) -> str:
        text = _WORD.sub(lambda word: spellings.get(word[0], word[0]), text)
        return _HYPHEN_IN_WORD.sub(NO_BREAK_HYPHEN, text) if never_breaks else text

    edges = [0, *(mark.offset for mark in passage.marks), len(passage.text)]
    stretches = [restore(passage.text[start:end]) for start, end in pairwise(edges)]
    offsets = zip(passage.marks, accumulate(map(len, stretches)), strict=False)
    marks = tuple(mark._replace(offset=offset) for mark, offset in offsets)
    return replace(passage, text="".join(stretches), marks=marks)


def place_drop_caps(passage: Passage, drop_caps: Mapping[str, int]) -> Passage:
    """`drop_caps` has the mark that ends each one, and its number of letters."""
    for index, mark in enumerate(passage.marks if drop_caps else ()):
        if mark.markup in drop_caps:
            initial = re.match(rf"[^\w\s{ATOMS}]*\w{{0,{drop_caps[mark.markup]}}}", passage.text)
            end = initial.end() if initial else 0
            before = (each._replace(offset=min(each.offset, end)) for each in passage.marks[:index])
            after = (each._replace(offset=max(each.offset, end)) for each in passage.marks[index + 1 :])
            passage = replace(passage, marks=(*before, mark._replace(offset=end), *after))
    return passage
