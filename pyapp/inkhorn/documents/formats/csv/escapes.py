r"""An export may write a cell's line breaks as \n, which looks like a part of a path."""

import re

_WORD = re.compile(r"(?<!\S)[^\s\\]*+\\\S*+")
_BREAK = re.compile(r"(?:\\r)?\\n")
_PATH = re.compile(r"^\W*[A-Za-z]:\\|^[.~]+\\|\\(?!n|r\\n)|\.[a-z][a-z\d]{1,4}\b|\\n\w*_")
# "docs\notes" or "one\nand two"
_EITHER = re.compile(r"(?<=\w)\\n(?=[aeiouy])")


def with_line_breaks(text: str) -> str:
    """Of the same length, with empty lines in the place of what is surely a line break."""

    def read(word: re.Match[str]) -> str:
        if _PATH.search(word[0]) or _EITHER.search(word[0]):
            return word[0]
        return _BREAK.sub(lambda found: "\n" * len(found[0]), word[0])

    return _WORD.sub(read, text) if "\\n" in text else text


def has_undecided_break(text: str) -> bool:
    return "\\n" in text and any(
        _EITHER.search(word) and not _PATH.search(word) for word in _WORD.findall(text)
    )
