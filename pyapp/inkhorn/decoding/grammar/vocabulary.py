"""A model's tokens as bytes, and the fewest tokens that write a text."""

import codecs
import re
from collections.abc import Callable
from functools import cached_property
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


def _from_byte_level(piece: str) -> bytes:
    if piece.isascii():
        return piece.encode()
    try:
        return codecs.charmap_encode(piece, "strict", _BYTE_OF)[0]
    except UnicodeEncodeError:  # a token that was added later
        return piece.encode()


def _from_sentencepiece(piece: str) -> bytes:
    if piece.startswith("<0x") and _BYTE_PIECES.fullmatch(piece):
        return bytes.fromhex(piece.replace("<0x", "").replace(">", ""))
    return piece.replace("▁", " ").encode()


class Columns(NamedTuple):
    """All tokens at once, for numpy."""

    text: NDArray[np.uint8]  # one after the other
    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    heads: NDArray[np.intp]  # 257 times the first byte plus the second, where 256 stands for none


class _Suffix(NamedTuple):
    """The best spelling of a text's end. Closings share their ends, so these are kept in a trie."""

    tokens: int
    first: int
    rest: "_Suffix | None"
    longer: dict[int, Any]  # by the byte before it


class Vocabulary:
    def __init__(self, tokenizer: Tokenizer, size: int) -> None:
        names = tokenizer.vocabulary()[:size]
        self.pieces = list(map(_reader(tokenizer, names), names)) + [b""] * (size - len(names))
        self.ids = dict(zip(self.pieces, range(size), strict=True))
        self.ids.pop(b"", None)
        self.single_bytes = bytes(byte for byte in range(256) if bytes([byte]) in self.ids)
        spaced = next((token for token, piece in enumerate(self.pieces) if _is_spaced_word(piece)), None)
        self.drops_first_space = spaced is not None and not tokenizer.decode([spaced]).startswith(" ")
        space = self.ids.get(b" ")
        self.drops_last_space = (
            spaced is not None and space is not None and not tokenizer.decode([spaced, space]).endswith(" ")
        )
        self._by_first_byte: dict[int, NDArray[np.intp]] = {}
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
        return Columns(text, starts, lengths, 257 * first + second)

    def starting_with(self, byte: int) -> NDArray[np.intp]:
        if byte not in self._by_first_byte:
            self._by_first_byte[byte] = (self.columns.heads // 257 == byte).nonzero()[0]
        return self._by_first_byte[byte]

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


def _reader(tokenizer: Tokenizer, names: list[str]) -> Callable[[str], bytes]:
    """The convention by which a sample of the tokens reads as the tokenizer decodes it."""
    some = [token for token in range(0, len(names), len(names) // _SAMPLES + 1) if names[token]]
    for read in (_from_byte_level, _from_sentencepiece):
        whole = [token for token in some if "\ufffd" not in read(names[token]).decode(errors="replace")]
        text = b"".join(read(names[token]) for token in whole).decode()
        if whole and text.strip() == tokenizer.decode(whole).strip():
            return read
    raise OptionError(
        "json_schema, regex and choices need a byte-level or SentencePiece tokenizer, and this model has "
        "another kind. Use another model."
    )
