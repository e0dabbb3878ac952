"""A model's tokens as bytes, and the fewest tokens that write a text."""

import codecs
import re
from collections.abc import Callable
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkhorn.decoding.grammar.characters import UNICODE, CharSet, chars_of
from inkhorn.decoding.values import Phrase
from inkhorn.errors import OptionError
from inkhorn.runtime.interface import Tokenizer

_LONGEST_SPELLING = 20  # bytes of a token that `spell` looks for
_MOST_SUFFIXES = 200_000
_SAMPLES = 40
_BYTE_PIECES = re.compile("(?:<0x[0-9A-F]{2}>)+")
# GPT-2 writes each byte as a visible character: itself, or else the next one from U+0100.
_HIDDEN = [byte for byte in range(256) if byte <= 32 or 127 <= byte <= 160 or byte == 173]
BYTE_CHARACTERS = "".join(chr(256 + _HIDDEN.index(byte) if byte in _HIDDEN else byte) for byte in range(256))
_BYTE_OF = {ord(character): byte for byte, character in enumerate(BYTE_CHARACTERS)}
ALIKE = (slice(ord("a"), ord("z") + 1), slice(ord("A"), ord("Z") + 1))  # bytes that few states tell apart
_TO_SHAPE = bytes(
    next((kind.start for kind in ALIKE if kind.start <= byte < kind.stop), byte) for byte in range(256)
)


def _from_byte_level(names: list[str]) -> list[bytes]:
    # Nearly all are ASCII but for their spaces, and are read in one go.
    quick = "\0".join(names).replace(BYTE_CHARACTERS[32], " ").encode().split(b"\0")
    if len(quick) != len(names):
        return list(map(_bytes_of, names))
    return [piece if piece.isascii() else _bytes_of(name) for piece, name in zip(quick, names, strict=True)]


def _bytes_of(piece: str) -> bytes:
    try:
        return codecs.charmap_encode(piece, "strict", _BYTE_OF)[0]
    except UnicodeEncodeError:  # a token that was added later
        return piece.encode()


def _from_sentencepiece(names: list[str]) -> list[bytes]:
    return [
        bytes.fromhex(name.replace("<0x", "").replace(">", ""))
        if name.startswith("<0x") and _BYTE_PIECES.fullmatch(name)
        else name.replace("▁", " ").encode()
        for name in names
    ]


class Columns(NamedTuple):
    """All tokens at once, for numpy."""

    text: NDArray[np.uint8]  # one after the other
    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    # A token's head is 257 times its first byte plus its second, where 256 stands for none.
    by_head: NDArray[np.intp]
    head_starts: NDArray[np.intp]  # in `by_head`


class _Suffix(NamedTuple):
    """The best spelling of a text's end. Closings share their ends, so these are kept in a trie."""

    tokens: int
    first: int
    rest: "_Suffix | None"
    longer: dict[int, Any]  # by the byte before it


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, size: int) -> None:
        names = tokenizer.vocabulary()[:size]
        self.pieces = _reader(tokenizer, names)(names) + [b""] * (size - len(names))
        self.ids = dict(zip(self.pieces, range(size), strict=True))
        self.ids.pop(b"", None)
        self.single_bytes = bytes(byte for byte in range(256) if bytes([byte]) in self.ids)
        spaced = next((token for token, piece in enumerate(self.pieces) if _is_spaced_word(piece)), None)
        self.drops_first_space = spaced is not None and not tokenizer.decode([spaced]).startswith(" ")
        space = self.ids.get(b" ")
        self.drops_last_space = (
            spaced is not None and space is not None and not tokenizer.decode([spaced, space]).endswith(" ")
        )
        self._forget_spellings()

    @cached_property
    def alphabet(self) -> CharSet:
        """The characters that it can write."""
        if len(self.single_bytes) > 200:  # it writes bytes; if it lacks a few, `spell` finds that out
            return UNICODE
        texts = (piece.decode(errors="ignore") for piece in self.ids if len(piece) <= 4)
        return chars_of(text for text in texts if len(text) == 1)

    @cached_property
    def columns(self) -> Columns:
        lengths = np.fromiter(map(len, self.pieces), np.intp, len(self.pieces))
        starts = lengths.cumsum() - lengths
        text = np.frombuffer(b"".join(self.pieces) + b"\0\0", np.uint8)
        first, second = (np.where(lengths > at, text[starts + at].astype(np.intp), 256) for at in (0, 1))
        heads = 257 * first + second
        head_starts = np.bincount(heads + 1, minlength=257 * 257 + 1).cumsum(dtype=np.intp)
        by_head = np.lexsort((second.astype(np.uint16), first.astype(np.uint16)))  # a radix sort
        return Columns(text, starts, lengths, by_head, head_starts)

    @cached_property
    def shapes(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """One token of each shape, and for each token the one of its shape: "The" and "Cat" have the same."""
        firsts: dict[bytes, int] = {}
        shapes, size = map(bytes.translate, self.pieces, repeat(_TO_SHAPE)), len(self.pieces)
        stand_ins = np.fromiter(map(firsts.setdefault, shapes, range(size)), np.intp, size)
        firsts.pop(b"", None)
        return np.fromiter(firsts.values(), np.intp), stand_ins

    def starting_with(self, byte: int) -> NDArray[np.intp]:
        columns = self.columns
        return columns.by_head[columns.head_starts[257 * byte] : columns.head_starts[257 * (byte + 1)]]

    def spell(self, text: bytes) -> Phrase | None:
        """None if no tokens write it."""
        if self._suffixes > _MOST_SUFFIXES:
            self._forget_spellings()
        path = [self._empty]
        for byte in reversed(text):
            if byte not in (longer := path[-1].longer):
                start = len(text) - len(path)
                longer[byte] = self._best(text[start : start + _LONGEST_SPELLING], path)
            path.append(longer[byte])
        tokens, suffix = [], path[-1]
        while suffix.rest is not None:
            tokens.append(suffix.first)
            suffix = suffix.rest
        return tuple(tokens) if suffix is self._empty else None

    def _best(self, head: bytes, shorter: list[_Suffix]) -> _Suffix:
        self._suffixes += 1
        best = _Suffix(1 << 30, 0, None, {})
        for length in range(len(head), 0, -1):
            token = self.ids.get(head[:length])
            if token is not None and shorter[-length].tokens + 1 < best.tokens:
                best = _Suffix(shorter[-length].tokens + 1, token, shorter[-length], {})
        return best

    def _forget_spellings(self) -> None:
        self._empty, self._suffixes = _Suffix(0, 0, None, {}), 0


def _is_spaced_word(piece: bytes) -> bool:
    return piece[:1] == b" " and piece[1:].isalpha()


def _reader(tokenizer: Tokenizer, names: list[str]) -> Callable[[list[str]], list[bytes]]:
    """The convention by which a sample of the tokens reads as the tokenizer decodes it."""
    some = [token for token in range(0, len(names), len(names) // _SAMPLES + 1) if names[token]]
    for read in (_from_byte_level, _from_sentencepiece):
        pieces = dict(zip(some, read([names[token] for token in some]), strict=True))
        whole = [token for token in some if "\ufffd" not in pieces[token].decode(errors="replace")]
        text = b"".join(pieces[token] for token in whole).decode()
        if whole and text.strip() == tokenizer.decode(whole).strip():
            return read
    raise OptionError(
        "json_schema, regex and choices need a byte-level or SentencePiece tokenizer, and this model has "
        "another kind. Use another model."
    )
