"""The tokenizer libraries in CPython."""

from collections.abc import Sequence


class SentencePiece:
    def __init__(self, data: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        self._processor = SentencePieceProcessor()
        try:
            self._processor.LoadFromSerializedProto(data)
        except (RuntimeError, OSError) as error:
            raise ValueError("it cannot be parsed") from error
        self.size: int = self._processor.GetPieceSize()

    def encode(self, text: str) -> list[int]:
        return list(self._processor.EncodeAsIds(text))

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._processor.DecodeIds(list(ids)))

    def piece(self, token_id: int) -> str:
        return str(self._processor.IdToPiece(token_id))

    def pieces(self) -> list[str]:
        return list(map(self.piece, range(self.size)))

    def close(self) -> None:
        del self._processor


class TokenizerJson:
    def __init__(self, data: bytes) -> None:
        from tokenizers import Tokenizer

        try:
            self._tokenizer = Tokenizer.from_str(data.decode()).compile()
        except Exception as error:  # the library raises the base class
            raise ValueError(str(error)) from error
        self.size: int = self._tokenizer.get_vocab_size()

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=False))

    def piece(self, token_id: int) -> str:
        return self._tokenizer.id_to_token(token_id) or ""

    def pieces(self) -> list[str]:
        return list(map(self.piece, range(self.size)))

    def close(self) -> None:
        del self._tokenizer


async def load(kind: str, data: bytes) -> SentencePiece | TokenizerJson:
    return TokenizerJson(data) if kind == "json" else SentencePiece(data)
