"""What must reach the result unchanged is hidden from the model behind stand-ins, which it copies."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from inkhorn.documents.text.passage import ATOMS
from inkhorn.languages.scripts import JOINING, has_joining_letters, has_word, is_joining, is_mark

Span = tuple[int, int]

_IN_BRACES = r"[^{}]*+"
for _ in range(8):
    _IN_BRACES = rf"(?:[^{{}}]++|\{{{_IN_BRACES}\}})*+"
# "{n, plural, one {# file} other {# files}}"
ICU_MESSAGE = rf"\{{\s*+[\w.]++\s*+,\s*+(?:plural|select|selectordinal)\s*+,{_IN_BRACES}\}}"
SHORTCODE = r"(?<!\w):(?:[a-z][\w+-]{0,80}|[+-]1):(?!\w)"  # ":smile:", ":material-arrow-down:"

# Each repeat is bounded, or starts only where its run of characters does, so a search takes linear time.
_VERBATIM = rf"""
      [{ATOMS}] | {ICU_MESSAGE} | {SHORTCODE}
    | (?<!`)(`{{1,3}})[^`]{{1,300}}\1                                       # `code`
    | (?<![\w+.-])(?:[a-zA-Z][\w+.-]{{0,20}}://|www\.|mailto:)
        (?:[^\s<>"()]|\([^\s<>"()]{{0,200}}\))*(?:[^\s<>"().,;:!?'“”‘’«»\]]|\([^\s<>"()]{{0,200}}\))
    | (?<![\w.+%-])[\w.+%-]++@\w[\w-]*+(?:\.[\w-]++)*                       # mail address
    | [$%\#]?\{{\{{[^{{}}]{{0,200}}\}}\}} | [$%\#]?\{{[^{{}}]{{0,200}}\}}   # {{name}}
    | (?<!\d)%(?:\(\w{{1,50}}\)|\d\$)?[-+0]?\d{{0,3}}(?:\.\d)?[sdifx@](?!\w) | %\w{{1,50}}%
    | </?[A-Za-z][^<>]{{0,200}}> | &\#?\w{{2,10}};
    | (?<!\w)[$@\#][A-Za-z_]\w*+(?:[-/.]\w++)*                              # $HOME, @name, #tag
    | (?<![^\s(\[/|="'“‘])--[a-z][\w-]*+(?:=\S*\w)?                           # --flag
    | (?<![^\s(\[])-[b-z](?![^\s,.;:)\]])                                   # -o; "-a" may be a dash
    | \*\|[\w:]{{1,50}}\|\* | \$\(\w{{1,50}}\) | \*\.\w{{1,10}}(?!\w)       # *|NAME|*, $(name), *.png
    | (?<=\])\((?=[^\s()]{{0,200}}[/\#])[^\s()]{{1,300}}\)                  # [a link](its/target)
    | (?<![\w/.~])(?:~|\.{{1,2}})?/[\w.-]*\w(?:/[\w.-]*\w)*/?               # /a/path
    | (?<![\w:\\])(?:[A-Z]:)?\w*+(?:\\++[\w.-]*\w)+                         # C:\a\path
    | (?<![\w./-])[\w/-]++(?:\.[\w-]++)*\.[a-z][a-z0-9]{{1,4}}(?!\w)(?:/[^\s<>"()]*[\w/])?  # file.txt, a.org
    | (?<![\w.])[\w.]++\(\)                                                 # call()
    | (?<!\w)(?=\w*?[^\W_]_+[^\W_])\w++                                     # snake_case
    | (?<![!-~])[!-~]{{80,}}                                                # keys and hashes
    | X\d+                                                                  # looks like a stand-in
    """
# Each of those has one of these. Most prose has none, and need not wait for the long pattern to compile.
_MAYBE_VERBATIM = re.compile(
    rf"[{ATOMS}`@{{%<&$£€#/\\_]|[.:][^\s\"]|--|\(\)|(?<!\w)-[b-z]|\*\||X\d|(?<![!-~])[!-~]{{80}}"
)
_TAG = re.compile(r"</?(?!su[bp]>|wbr)[A-Za-z][^<>]*+>")
_ENTITY = re.compile(r"&#?\w++;")
_STAND_IN = re.compile(r"X(\d+)")
_NOTATION = re.compile(r"\d[.,]\d|(?<!\w)\.\d|\d/\d+/\d|\d ?[ap]\.m\.|[^\D0-9]|\d ?h ?\d", re.I)
_SIGNED_QUANTITY = re.compile(r"(?P<sign>\W)\d+(?:[.,]\d+)+|\d+(?:[.,]\d+)+(?P<unit>[^\d\s.,]{1,3})")
# The first or the last group of "¥1 200 000" or "1 200 000m²".
_SIGNED_GROUP = re.compile(r"(?P<sign>\W)\d{1,3}(?=\s\d{3}(?!\d))|(?<=\d\s)\d{3}(?P<unit>[^\d\s.,)]{1,3})")
_SPACED_STAND_IN = re.compile(r"( ?)X(\d+)( ?)")
_ADDED_STOP = re.compile(r"(?:(?<=[^\W\d]{4})|(?<=X\d))\.$|[。।]$")  # on a heading, say
_CAPITALS = re.compile(r"\b[A-Z][A-Z'’]*(?:[ ,;\"“”()-]{1,4}[A-Z][A-Z'’]*\b){2,}")
_OTHER_PUNCTUATION = dict.fromkeys(map(ord, "。．、，；：！？（）「」『』【】《》〈〉،؛؟۔।॥።"), " ")
_PLAIN_FORMS = str.maketrans({"’": "'", "\u2010": "-", "\u2011": "-", "\xad": None})


def protected_spans(text: str) -> list[Span]:
    """URLs, addresses, code and placeholders, in order."""
    if not _MAYBE_VERBATIM.search(text):
        return []
    return [found.span() for found in re.finditer(_VERBATIM, _with_word_edges(text), re.VERBOSE)]


def _with_word_edges(text: str) -> str:
    """Spaces take the place of what is around the address in "请联系a@b.com。". A path keeps its names."""
    if text.isascii():
        return text
    text = text.translate(_OTHER_PUNCTUATION)
    if not has_joining_letters(text):
        return text
    path = rf"(?:://|:\\)(?:[!-~]|(?<=[/\\=#_])[{JOINING}]++)*+"
    return re.sub(rf"({path})|[{JOINING}]", lambda found: found[1] or " ", text)


@dataclass(frozen=True, slots=True)
class Masked:
    """A sentence as the model gets it: `X1` comes back as the first of `hidden`, and so on."""

    text: str
    hidden: tuple[str, ...] = ()
    in_capitals: bool = False
    # Whether the model got a space before and after each stand-in that the source does not have.
    spaced: tuple[tuple[bool, bool], ...] = ()
    spans: tuple[Span, ...] = ()  # what each stand-in takes the place of, in the sentence

    @property
    def has_words(self) -> bool:
        return has_word(_STAND_IN.sub(" ", self.text))

    @property
    def needs_translation(self) -> bool:
        """Even without a word, 17,542 is written otherwise in German."""
        return self.has_words or _NOTATION.search(self.text) is not None

    def restore(self, translation: str) -> str:
        def reveal(found: re.Match[str]) -> str:
            index = int(found[2][:9]) - 1
            if not 0 <= index < len(self.hidden):
                return found[0]
            before, after = self.spaced[index]
            if (
                after and self.text.partition(f"X{index + 1} ")[2][:1].isdigit()
            ):  # a sign may go behind its number
                after = found.string[found.end() : found.end() + 1].isdigit()
            return ("" if before else found[1]) + self.hidden[index] + ("" if after else found[3])

        translation = re.sub(r"[^\S\xa0]+", " ", translation).strip().lstrip(",; ")
        if self.text[-1:].isalnum() and not "\u0e01" <= self.text[-1] <= "\u0eff":  # Thai has no full stop
            translation = _ADDED_STOP.sub("", translation)
        return _SPACED_STAND_IN.sub(reveal, translation.upper() if self.in_capitals else translation)


def stand_ins(text: str) -> list[str]:
    return sorted(_STAND_IN.findall(text))


def mask(
    sentence: str, knows: Callable[[str], bool], replacements: Mapping[Span, str] | None = None
) -> Masked:
    """Hide what is protected, and each word that has a character which the model does not know.

    The spans of `replacements`, which must not overlap, are hidden too, and come back as their values. One
    that is part of protected text, such as a word in a URL, is left out.
    """
    protected = protected_spans(sentence)
    replaced = {
        span: text
        for span, text in (replacements or {}).items()
        if not any(
            start < span[1] and span[0] < end and not _is_within((start, end), span)
            for start, end in protected
        )
    }
    found = [*protected, *_unknown_spans(sentence, knows), *replaced]
    spans = _whole_words(sentence, sorted(found, key=lambda span: (span[0], -span[1])))
    spans = [span if span in protected else _without_quantity(sentence, span) for span in spans]
    edges = [0, *(edge for span in spans for edge in span), len(sentence)]
    visible = [sentence[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    # Capitals split into odd tokens, which derail a small model.
    in_capitals = _is_in_capitals("".join(visible))
    if in_capitals:
        visible = [re.sub(r"\bi\b", "I", part.replace("İ", "i").lower()) for part in visible]
    else:
        visible = [_CAPITALS.sub(_lower_shouting, part) for part in visible]
    if in_capitals or sentence[:1].isupper():
        # In "2.1 SCOPE", it is the capital that tells a heading's number from a quantity.
        first = r"^\d++\.[\d.]++\W++\w|\w"
        visible[0] = re.sub(first, lambda start: start[0].upper(), visible[0], count=1)
    spaced = tuple((_needs_space(left[-1:]), _needs_space(right[:1])) for left, right in pairwise(visible))
    text = visible[0] + "".join(
        f"{' ' * before}X{number}{' ' * after}{visible[number]}"
        for number, (before, after) in enumerate(spaced, 1)
    )
    text = " ".join(unicodedata.normalize("NFC", text).translate(_PLAIN_FORMS).split())
    hidden = tuple(_replace_within(sentence, span, replaced) for span in spans)
    return Masked(text, hidden, in_capitals, spaced, tuple(spans))


def _is_within(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _replace_within(text: str, span: Span, replacements: Mapping[Span, str]) -> str:
    pieces: list[str] = []
    position = span[0]
    for start, end in sorted(each for each in replacements if _is_within(each, span)):
        pieces += text[position:start], replacements[start, end]
        position = end
    return "".join(pieces) + text[position : span[1]]


def _without_quantity(text: str, span: Span) -> Span:
    """The digits of "¥1,500" or "2.5m²" stay in sight, since the target may write them otherwise."""
    found = _SIGNED_QUANTITY.fullmatch(text, *span) or _SIGNED_GROUP.match(text, span[0])
    if found and found.end() != span[1]:
        return span
    if found and found["sign"] and unicodedata.category(found["sign"]) == "Sc":
        return found.span("sign")
    return found.span("unit") if found and found["unit"] else span


def _is_in_capitals(text: str) -> bool:
    """Not for the acronym in a script without capitals, nor for "5:30 PM" and "AB-123"."""
    if not text.isupper() or any(each.isalpha() and not each.isupper() for each in text):
        return False
    return not any(map(str.isdigit, text)) or re.search(r"[^\W\d_]{4}", text) is not None


def _needs_space(character: str) -> bool:
    return bool(character) and _is_in_spaced_word(character)


def _is_in_spaced_word(character: str) -> bool:
    return (character.isalnum() or is_mark(character)) and not is_joining(character)


def _is_pictograph(character: str) -> bool:
    """An emoji, its skin tone or its variation selector, or a sign such as ™. None is part of a word."""
    return unicodedata.category(character) == "So" or character in "\ufe0f🏻🏼🏽🏾🏿"


def _lower_shouting(run: re.Match[str]) -> str:
    is_list_of_acronyms = run[0].count(",") * 2 >= run[0].count(" ") or len(run[0]) < 12
    return run[0] if is_list_of_acronyms else run[0].lower()


def _unknown_spans(text: str, knows: Callable[[str], bool]) -> Iterable[Span]:
    if all(map(knows, set(text))):
        return
    start = 0
    for end in range(1, len(text) + 1):
        if end == len(text) or not is_mark(text[end]):
            if not all(map(knows, unicodedata.normalize("NFC", text[start:end]))):
                yield start, end
            start = end


def _whole_words(text: str, spans: Iterable[Span]) -> list[Span]:
    """Widen the spans to the words and numbers that they are part of, and join those that are neighbours."""

    def in_word(index: int) -> bool:
        character = text[index]
        if character in ".,":
            return text[index - 1 : index].isdigit() and text[index + 1 : index + 2].isdigit()
        return _is_in_spaced_word(character)

    words: list[Span] = []
    for start, end in spans:
        floor = words[-1][1] if words else 0
        if end <= floor:
            continue
        hidden, left, right = text[start:end], start, end
        while left > floor and in_word(left - 1):
            left -= 1
        while right < len(text) and in_word(right):
            right += 1
        if _is_one_word(hidden, hidden[0], text[left:start]):
            start = left
        if _is_one_word(hidden, hidden[-1], text[end:right]):
            end = right
        if words and not text[floor:start].strip():
            start = words.pop()[0]
        words.append((start, end))
    return words


def _is_one_word(hidden: str, edge: str, neighbour: str) -> bool:
    """Whether letters that touch hidden text belong to it, as in "Núñez", "H₂O" and "{n}th"."""
    if not all(each.isalpha() or is_mark(each) for each in neighbour):
        return True
    if is_entity := _ENTITY.fullmatch(hidden):
        edge = html.unescape(hidden)[0]
    if unicodedata.category(edge)[0] in "LMN" or edge in "'’´\xad\u200c\u200d":
        return not _is_pictograph(edge)
    if _TAG.fullmatch(hidden) or _is_pictograph(edge) or edge in "«»„“”‚‘¿¡" or (is_entity and edge != "&"):
        return False
    return len(neighbour) < 3 or not (neighbour[1:].islower() or (neighbour.isupper() and len(neighbour) > 3))
