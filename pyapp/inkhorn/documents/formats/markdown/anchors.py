"""A renderer makes a heading's anchor of its words, so a link to a translated heading needs the new one."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from urllib.parse import unquote

# In a link, a link's definition or a tag. A colon would make the file's name a web address.
FRAGMENT = re.compile(
    r"""(?:\]\(\s*+<?|\]:\s*+<?|\b(?:href|to)=["'])"""
    r"""(?P<file>[^\s()<>"'#:]{0,500}+|(?<=<)[^\n<>#:]{1,500}+)#(?P<name>[^\s()<>"']++)"""
)


def renamed_anchors(before: Sequence[str], after: Sequence[str]) -> dict[str, str]:
    """For the same headings in two languages, each old anchor's new name."""
    pairs = list(zip(_anchors(before), _anchors(after), strict=True))
    return {_letters(old): new for old, new in reversed(pairs)} | dict(pairs)


def new_fragment(fragment: str, anchors: Mapping[str, str]) -> str:
    name = unquote(fragment).lower()
    # Renderers differ in what they do with punctuation, and links were written for one of them.
    found = anchors.get(name) or anchors.get(_letters(name))
    return found if found and found != name else fragment


def with_new_fragments(markup: str, anchors: Mapping[str, str]) -> str:
    """In the links to its own file."""

    def relinked(found: re.Match[str]) -> str:
        name = found["name"]
        return found[0] if found["file"] else found[0].removesuffix(name) + new_fragment(name, anchors)

    return FRAGMENT.sub(relinked, markup)


def _anchors(headings: Iterable[str]) -> Iterator[str]:
    """As GitHub names them."""
    seen: Counter[str] = Counter()
    for heading in headings:
        kept = (
            each
            for each in heading.strip().lower()
            if each in " -_" or unicodedata.category(each)[0] in "LMN"
        )
        name = anchor = "".join(kept).replace(" ", "-")
        while anchor in seen:
            seen[name] += 1
            anchor = f"{name}-{seen[name]}"
        seen[anchor] = 0
        yield anchor


def _letters(anchor: str) -> str:
    """With a space in front, which no anchor has."""
    return " " + re.sub(r"[\W_]", "", anchor)
