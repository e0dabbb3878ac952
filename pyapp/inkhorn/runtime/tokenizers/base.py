"""What all tokenizers share: finding special tokens in text, and keeping bad input from the libraries."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from operator import length_hint
from typing import Protocol

from inkhorn.errors import InputTooLongError, ModelError, OptionError
from inkhorn.runtime.interface import File

# No special token starts at the character after this mark. As a lone surrogate, it is in no real text.
_ESCAPE = "\udbfe"
_SURROGATE = re.compile("[\ud800-\udfff]")

MAX_ENCODED = 5_000_000  # characters or ids at once: the libraries take some hundred bytes for each

Part = str | int  # ordinary text, or a special token's id


class Library(Protocol):
    """One loaded vocabulary. It gets well-formed text and valid ids only. A bad file is a ValueError."""

    size: int

    def encode(self, text: str) -> list[int]:
        """With no tokens added before or after."""

    def decode(self, ids: Sequence[int]) -> str: ...

    def piece(self, token_id: int) -> str: ...

    def pieces(self) -> list[str]: ...

    def close(self) -> None: ...


@contextmanager
def reading(file: File, expected: str) -> Iterator[None]:
    """Report a file that does not have the expected form as a ModelError."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise ModelError(
            f"{file.name} is damaged or is not {expected} ({cause}). Download or export the model again."
        ) from error


@dataclass(frozen=True)
class SpecialTokens:
    ids: Mapping[str, int]
    unknown_id: int | None = None
    before: tuple[int, ...] = ()  # what `add_special_tokens` puts around a text
    after: tuple[int, ...] = ()


class BaseTokenizer(ABC):
    def __init__(self, libraries: Sequence[Library], size: int, special: SpecialTokens) -> None:
        self.unknown_id = special.unknown_id
        self._libraries = list(libraries)
        # Streaming decodes the same ids again and again.
        self._piece: Callable[[int], str] = cache(libraries[0].piece)
        self._size = size
        self._special = special
        self._special_ids = frozenset(special.ids.values())
        longest_first = sorted(filter(None, special.ids), key=len, reverse=True)
        any_special = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._special_text = re.compile(f"(?<!{_ESCAPE})({any_special})")
        # The start of a token at the end of a text could be completed by whatever is put after it.
        starts = {token[:length] for token in longest_first for length in range(1, len(token))}
        any_start = "|".join(map(re.escape, sorted(starts))) or "(?!)"
        self._needs_escape = rf"(?={any_special}|(?:{any_start})\s*\Z)"

    def encode(self, text: str, *, add_special_tokens: bool = True, plain: bool = False) -> list[int]:
        self._check_open()
        if not isinstance(text, str):
            raise OptionError(f"Only a string can be encoded, not {type(text).__name__}.")
        _check_length(len(text), "characters")
        ids = self._encode_parts([_well_formed(text)] if plain else self._split(text), plain)
        return [*self._special.before, *ids, *self._special.after] if add_special_tokens else ids

    def encode_target(self, text: str) -> list[int]:
        self._check_open()
        _check_length(len(text), "characters")
        return self._encode_target(_well_formed(text))

    def piece(self, token_id: int) -> str:
        self._check_open()
        return (
            self._piece(token_id) if 0 <= token_id < self._size and token_id not in self._special_ids else ""
        )

    def escape(self, text: str) -> str:
        return re.sub(self._needs_escape, _ESCAPE, _well_formed(text))

    def decode(self, ids: Sequence[int]) -> str:
        self._check_open()
        _check_length(length_hint(ids), "ids")
        known = [i for i in map(int, ids) if 0 <= i < self._size and i not in self._special_ids]
        return self._decode(known) if known else ""

    def vocabulary(self) -> list[str]:
        self._check_open()
        return ["" if i in self._special_ids else piece for i, piece in enumerate(self._pieces())]

    def close(self) -> None:
        while self._libraries:
            self._libraries.pop().close()

    def _check_open(self) -> None:
        if not self._libraries:
            raise ModelError("This model is closed. Load it again to use its tokenizer.")

    def _split(self, text: str) -> list[Part]:
        # `re.split` alternates between the text around the matches and the matches.
        return [
            self._special.ids[part] if index % 2 else _well_formed(part.replace(_ESCAPE, ""))
            for index, part in enumerate(self._special_text.split(text))
            if part
        ]

    def _encode_target(self, text: str) -> list[int]:
        return self._encode_parts([text], plain=True)

    def _pieces(self) -> list[str]:
        return self._libraries[0].pieces()

    @abstractmethod
    def _encode_parts(self, parts: Sequence[Part], plain: bool) -> list[int]: ...

    @abstractmethod
    def _decode(self, ids: list[int]) -> str: ...


def _check_length(length: int, unit: str) -> None:
    if length > MAX_ENCODED:
        raise InputTooLongError(
            f"A tokenizer takes at most {MAX_ENCODED:,} {unit} at once, not {length:,}. Split the text."
        )


def _well_formed(text: str) -> str:
    """Lone surrogates become U+FFFD. The libraries would raise, or corrupt the text beside them."""
    if _SURROGATE.search(text) is None:
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
