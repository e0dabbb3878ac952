"""Marian's tokenizer: a SentencePiece model for each language, and ids from a vocabulary of their own."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import groupby
from typing import Any

from inkhorn.runtime.interface import File
from inkhorn.runtime.tokenizers.base import BaseTokenizer, Library, Part, SpecialTokens, reading
from inkhorn.runtime.tokenizers.sentencepiece import WORD_START, load_pieces

_LANGUAGE_CODE = re.compile(">>.*?<<", re.DOTALL)
_UNKNOWN = "<unk>"
_SPECIAL = ("</s>", _UNKNOWN, "<pad>")


class _Side:
    """The source or the target language."""

    def __init__(self, library: Library, vocab: dict[str, int]) -> None:
        self.library = library
        self.vocab = vocab
        self._piece = cache(library.piece)

    def id_of(self, piece: str) -> int:
        return self.vocab.get(piece, self.vocab[_UNKNOWN])

    def encode(self, text: str) -> list[int]:
        pieces = self._pieces(text)
        if _UNKNOWN in pieces:
            # What this side's model lacks may be in the shared vocabulary, from the other language.
            runs = self._unknown_runs(text)
            if len(runs) == pieces.count(_UNKNOWN):
                remaining = iter(runs)
                pieces = [next(remaining) if piece == _UNKNOWN else piece for piece in pieces]
        return list(map(self.id_of, pieces))

    def _pieces(self, text: str) -> list[str]:
        return list(map(self._piece, self.library.encode(text)))

    def _unknown_runs(self, text: str) -> list[str]:
        """The text behind each `<unk>`, which the browser's library does not report."""
        text = unicodedata.normalize("NFKC", text)
        unknown = {character for character in set(text) if _UNKNOWN in self._pieces(character)}
        return ["".join(run) for is_unknown, run in groupby(text, unknown.__contains__) if is_unknown]


class MarianTokenizer(BaseTokenizer):
    def __init__(self, source: _Side, target: _Side) -> None:
        ids = {token: source.vocab[token] for token in _SPECIAL}
        self._source = source
        self._target = target
        self._target_pieces = {i: piece for piece, i in target.vocab.items() if piece not in _SPECIAL}
        special = SpecialTokens(ids, ids[_UNKNOWN], after=(ids["</s>"],))
        super().__init__([source.library, target.library], max(target.vocab.values()) + 1, special)
        self._piece = lambda token_id: self._target_pieces.get(token_id, "")

    def _encode_parts(self, parts: Sequence[Part], plain: bool) -> list[int]:
        ids: list[int] = []
        for part in parts:
            if isinstance(part, int):
                ids.append(part)
            # A task's prefix is a language code, so plain text may start with one that the model knows.
            elif (code := _LANGUAGE_CODE.match(part)) and (not plain or code[0] in self._source.vocab):
                ids += [self._source.id_of(code[0]), *self._source.encode(part[code.end() :])]
            else:
                ids += self._source.encode(part)
        return ids

    def _encode_target(self, text: str) -> list[int]:
        return self._target.encode(text)

    def _pieces(self) -> list[str]:
        return list(map(self._piece, range(self._size)))

    def _decode(self, ids: list[int]) -> str:
        return "".join(map(self._piece, ids)).replace(WORD_START, " ").strip()


async def _read_vocab(file: File) -> dict[str, int]:
    data = await file.read()
    with reading(file, "a Marian vocabulary"):
        vocab = {piece: int(i) for piece, i in json.loads(data).items()}
        if missing := [token for token in _SPECIAL if token not in vocab]:
            raise KeyError(missing[0])
    return vocab


async def open_marian(files: Mapping[str, File], settings: Mapping[str, Any]) -> BaseTokenizer:
    vocab = await _read_vocab(files["vocab"])
    target_vocab = await _read_vocab(files["target_vocab"]) if "target_vocab" in files else vocab
    with ExitStack() as on_failure:
        source = _Side(await load_pieces(files["source"], on_failure), vocab)
        target = _Side(await load_pieces(files["target"], on_failure), target_vocab)
        on_failure.pop_all()
    return MarianTokenizer(source, target)
