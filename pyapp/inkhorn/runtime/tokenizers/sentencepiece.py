"""A SentencePiece model, used as T5's fast tokenizer uses it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from inkhorn.runtime import host
from inkhorn.runtime.interface import File
from inkhorn.runtime.tokenizers.base import BaseTokenizer, Library, Part, SpecialTokens, reading

WORD_START = "▁"
_CONTROL_PIECES = ("<pad>", "</s>", "<unk>", "<s>")
_BYTE_PIECES = re.compile("(?:<0x[0-9A-F]{2}>)+")


class SentencePieceTokenizer(BaseTokenizer):
    def __init__(self, library: Library, extra_ids: int, trailing_space: bool) -> None:
        first_pieces = {library.piece(i): i for i in range(min(library.size, len(_CONTROL_PIECES)))}
        ids = {piece: i for piece, i in first_pieces.items() if piece in _CONTROL_PIECES}
        ids |= {f"<extra_id_{n}>": library.size + extra_ids - 1 - n for n in range(extra_ids)}
        end = (ids["</s>"],) if "</s>" in ids else ()
        super().__init__([library], library.size, SpecialTokens(ids, ids.get("<unk>"), after=end))
        self._library = library
        self._trailing_space = trailing_space

    def _encode_parts(self, parts: Sequence[Part], plain: bool) -> list[int]:
        ids: list[int] = []
        for part in parts:
            ids += [part] if isinstance(part, int) else self._encode_text(part)
        return ids

    def _encode_text(self, text: str) -> list[int]:
        encode = self._library.encode
        if not self._trailing_space:
            return encode(text.replace("\x85", " "))  # the one space that SentencePiece does not know
        # SentencePiece drops a space at the end, and only its normaliser knows what counts as one.
        if encode(f"0{text[-16:]}0") == encode(f"0{text[-16:]} 0"):
            ids = encode(f"{text} \U0010fffd")  # an unknown character leaves the space a piece of its own
            return ids[: len(encode(text)) + 1]
        return encode(text)

    def _decode(self, ids: list[int]) -> str:
        text = "".join(map(self._piece, ids)).removeprefix(WORD_START).replace(WORD_START, " ")
        return _BYTE_PIECES.sub(_decode_bytes, text)


def _decode_bytes(pieces: re.Match[str]) -> str:
    return bytes.fromhex(pieces[0].replace("<0x", "").replace(">", "")).decode(errors="replace")


async def load_pieces(file: File, on_failure: ExitStack) -> Library:
    data = await file.read()
    with reading(file, "a SentencePiece model"):
        library = await host.text.load("sentencepiece", data)
        on_failure.callback(library.close)
        if library.size == 0:
            raise ValueError("it has no pieces")
        # A file that is cut between two pieces still parses, but lacks the normaliser that follows them.
        last_piece = library.piece(library.size - 1).encode()
        if re.search(re.escape(last_piece) + rb"\x15.{4}(\x18.)?\Z", data[-256:], re.DOTALL):
            raise ValueError("it ends early")
    return library


async def open_sentencepiece(files: Mapping[str, File], settings: Mapping[str, Any]) -> BaseTokenizer:
    with ExitStack() as on_failure:
        library = await load_pieces(files["model"], on_failure)
        tokenizer = SentencePieceTokenizer(
            library, settings.get("extra_ids", 0), settings.get("trailing_space", False)
        )
        on_failure.pop_all()
    return tokenizer
