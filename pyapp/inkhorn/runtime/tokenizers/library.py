"""What Inkhorn asks of SentencePiece and of Hugging Face's tokenizers, in either runtime."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from inkhorn.errors import ModelError
from inkhorn.runtime.interface import File


class Library(Protocol):
    """One loaded vocabulary. It gets well-formed text and valid ids only. A bad file is a ValueError."""

    @property
    def size(self) -> int: ...

    def encode(self, text: str) -> list[int]:
        """With no tokens added before or after."""

    def decode(self, ids: Sequence[int]) -> str: ...

    def piece(self, token_id: int) -> str: ...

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
