"""The text of a message, with its placeholders and its accelerator held apart."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from inkhorn.documents.formats.fields import TextField
from inkhorn.documents.text.passage import ATOMS, Atom, Mark, Passage
from inkhorn.documents.text.protection import protected_spans
from inkhorn.errors import DocumentError

_PRINTF_FLAGS = frozenset(
    f"{name}-format"
    for name in (
        *("c", "objc", "python", "php", "perl", "awk", "tcl", "lua", "ruby", "javascript", "java-printf"),
        *("gcc-internal", "go", "d", "boost"),
    )
)
_BRACE_FLAGS = frozenset(f"{name}-format" for name in ("python-brace", "csharp", "c++", "rust"))
_SIZE = r"(?:\d{1,4}|\*(?:\d\$)?)"
_PRINTF = (
    rf"%(?:\([^()]{{0,100}}\)|<\w+>|\d{{1,2}}\$)?[-+#0'I{{space}}]{{0,5}}{_SIZE}?(?:\.{_SIZE}?)?"
    r"(?:<PRI\w+>|(?:hh?|ll?|[Ljztq])?[a-zA-Z@])"
)
_OTHERS = (
    r"%\w{2,50}%|%L?\d{1,2}(?![\d$])|%?\{\w*+(?:[.\[!:,][^{}]{0,100})?\}|\$\{\w+\}|\$\w+"
    r"|(?<![^\s(\"']):[a-z]\w++(?!:)"  # Laravel's
    r"|<\d{1,2}/>"  # Lingui's
    r"|\b(?:(?:Ctrl|Alt|Shift|Meta|Cmd)\+)++\w++"  # a toolkit reads these as keys, and the next as a date
    r"|\b(?:M{2,4}|d{2,4}|DD|yy(?:yy)?|YY(?:YY)?|HH|hh)(?:[ ,./:-]{1,2}(?:[MdDyYHhms]{1,4}|AP)\b)++"
    rf"|[\x00-\x08\x0b\x0c\x0e-\x1a{ATOMS}]"
)
_UNNUMBERED = re.compile(r"%(?![(<{]|\d+\$|L?\d+$|\w+%).+|\{(?:[!:].*)?\}")
_FIRST_STAND_IN = 0x100000  # a private character, which the reader of plain text carries as an atom
_MOST_PLACEHOLDERS = 1000
_ACCELERATORS = {
    "&": re.compile(r"(?<!&)&(?!#?\w+;)(?=[^\W_])(?:(?<![A-Z]&)|(?=[a-z]))"),  # not R&D
    "_": re.compile(r"(?<![\w$%{-])(?:[A-Z][a-z]*+|[a-z]{0,2})_(?=[^\W_]++(?![\w(]|\.\w))"),  # not user_name
    "~": re.compile(r"(?<!~)~(?=[^\W\d_])"),
}
_SPAN = re.compile(r"(<(a|b|i|u|em|strong|span|\d\d?)(?: [^<>]*+)?>)[^<>\s](?:[^<>]*[^<>\s])?(</\2>)")
_LONGEST_LABEL = 100  # characters


def accelerator_marks(texts: Iterable[str]) -> list[str]:
    """The signs with which this catalogue marks the key of a menu's item, as in "&File" and "_Open"."""
    labels = [text for text in texts if len(text) <= _LONGEST_LABEL]
    return [
        sign
        for sign, pattern in _ACCELERATORS.items()
        if any(
            text.count(sign) == 1
            and pattern.search(text)
            and (sign == "&" or re.search(rf"(?<!\S){sign}[A-Z]", text))
            for text in labels
        )
    ]


def keeps_order(sentence: Passage) -> bool:
    """A program fills "%s" and "{}" in the order in which they stand."""
    found = re.findall(f"[{ATOMS}]", _with_marks_as_tags(sentence).text)
    own = [each for each in found if _is_unnumbered(sentence, each)]
    return own == sorted(set(own))


def _is_unnumbered(sentence: Passage, atom: str) -> bool:
    return _UNNUMBERED.fullmatch(Passage(atom, (), sentence.atoms).prose()) is not None


def _with_tags_as_marks(passage: Passage) -> Passage:
    """So that a link or an emphasis goes where its words do."""
    if passage.marks or "</" not in passage.text:
        return passage
    text, position, marks = "", 0, []
    for found in _SPAN.finditer(passage.text):
        text += passage.text[position : found.start()]
        marks.append(Mark(len(text), "open", found[1]))
        text += passage.text[found.end(1) : found.start(3)]
        marks.append(Mark(len(text), "close", found[3]))
        position = found.end()
    return replace(passage, text=text + passage.text[position:], marks=tuple(marks))


def _with_marks_as_tags(passage: Passage) -> Passage:
    """A tag may hold a placeholder, which only counts as one in the text."""
    if not any(re.search(f"[{ATOMS}]", mark.markup) for mark in passage.marks):
        return passage
    return replace(passage, text=replace(passage, atoms=()).markup(), marks=())


class Message:
    def __init__(self, text: str, line: int, flags: Collection[str], marks: Sequence[str]) -> None:
        self._text = text
        self._doubled = "%" * (not _PRINTF_FLAGS.isdisjoint(flags)) + "{}" * (
            not _BRACE_FLAGS.isdisjoint(flags)
        )
        self._doubled += "'" * ("java-format" in flags)
        self._mark = self._key = ""
        text = self._without_accelerator(text, marks)
        self._doubled += self._mark
        self.placeholders: list[str] = []
        self._field = TextField(self._pattern().sub(self._hide, text), line)
        self._reveal = {_FIRST_STAND_IN + index: each for index, each in enumerate(self.placeholders)}
        # All on the message's own line: its line breaks are not the file's.
        own = map(_with_tags_as_marks, self._field.passages)
        self.passages = [replace(each, line=line, atoms=self._atoms(each)) for each in own]

    def write(self, passages: Iterator[Passage]) -> str | None:
        """Takes its own passages. None if a sentence was not translated."""
        own = self._field.take(passages)
        if any(each.is_unfinished for each in own):
            return None
        if all(new.text == old.text for old, new in zip(self.passages, own, strict=True)):
            return self._text
        pairs = zip(self._field.passages, map(_with_marks_as_tags, own), strict=True)
        hidden = [replace(new, atoms=old.atoms) for old, new in pairs]
        text = self._field.write(hidden)
        for sign in self._doubled:
            text = self._double(text, sign)
        return self._with_accelerator(text).translate(self._reveal)

    def _atoms(self, passage: Passage) -> tuple[Atom, ...]:
        return tuple(Atom(*(part.translate(self._reveal) for part in atom)) for atom in passage.atoms)

    def _pattern(self) -> re.Pattern[str]:
        # Only a flag tells "100% sure" from a placeholder with a space in it.
        is_printf = "%" in self._doubled
        printf = _PRINTF.replace("{space}", " " * is_printf)
        printf = printf if is_printf else rf"%\w{{2,50}}%|(?<!\d){printf}(?![a-z]{{2}})|%%"
        doubles = "|".join(re.escape(2 * sign) for sign in self._doubled) or "(?!)"
        return re.compile(rf"(?P<double>{doubles})|{printf}|{_OTHERS}")

    def _hide(self, found: re.Match[str]) -> str:
        if found["double"]:
            return found[0][0]
        if len(self.placeholders) >= _MOST_PLACEHOLDERS:
            raise DocumentError(f"A message has over {_MOST_PLACEHOLDERS:,} placeholders. Split it.")
        self.placeholders.append(found[0])
        return chr(_FIRST_STAND_IN + len(self.placeholders) - 1)

    def _double(self, text: str, sign: str) -> str:
        """What would be syntax becomes text."""
        return re.sub(r"&(?!#?\w+;)", "&&", text) if sign == "&" else text.replace(sign, 2 * sign)

    def _without_accelerator(self, text: str, marks: Sequence[str]) -> str:
        for sign in marks if len(text) <= _LONGEST_LABEL and "://" not in text else ():
            found = list(_ACCELERATORS[sign].finditer(text))
            if len(found) == 1 and (sign == "&" or text.replace(2 * sign, "").count(sign) == 1):
                end = found[0].end()
                self._mark, self._key = sign, text[end]
                return text[: end - 1] + text[end:]
        return text

    def _with_accelerator(self, text: str) -> str:
        """On the same letter, or else on the first that a keyboard has."""
        if not self._mark:
            return text
        hidden = {offset for span in protected_spans(text) for offset in range(*span)}
        free = [found.start() for found in re.finditer("[A-Za-z0-9]", text) if found.start() not in hidden]
        if not free:  # as Chinese and Japanese do it
            return re.sub(r"(?=[.…:：\s]*$)", f"({self._mark}{self._key.upper()})", text, count=1)
        offset = next((each for each in free if text[each].lower() == self._key.lower()), free[0])
        return text[:offset] + self._mark + text[offset:]
