"""All that differs between the browser and CPython. Each protocol has one implementation on each side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from inkhorn.runtime.progress import OnProgress

Array = NDArray[Any]


# Files


@dataclass(frozen=True)
class FileSpec:
    """A file of a model's folder. Other tools' folders come without sizes and hashes."""

    name: str
    size: int | None = None
    sha256: str | None = None


class File(Protocol):
    """A whole, verified file on this device.

    In CPython it has `.path`, and the files of one folder lie side by side under their own names. In the
    browser it has `.handle`, a JS object whose `read()` resolves to a Uint8Array.
    """

    @property
    def name(self) -> str: ...

    async def read(self) -> bytes: ...


class Folder(Protocol):
    """Where a model's files come from: a directory or a base URL. No name may lead outside it."""

    location: str

    def names(self) -> list[str] | None:
        """Every file's relative path, or None where the folder cannot be listed."""

    async def read(self, name: str) -> bytes | None:
        """A small unhashed file, revalidated where there is a network; None if there is no such file."""

    async def has(self, name: str) -> bool:
        """Whether the file exists, without downloading it."""

    async def fetch(self, files: Sequence[FileSpec], on_progress: OnProgress | None) -> dict[str, File]:
        """Get, verify and store the files. Progress, in bytes, never falls and ends at exactly 1."""


# Graphs


class Tensor(Protocol):
    """A tensor that stays where ONNX Runtime can read it. It is freed with its last reference."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...


@dataclass(frozen=True)
class Port:
    """An input or output as its graph declares it. A free axis is a name; an unknown rank is None."""

    dtype: np.dtype[Any]
    shape: tuple[int | str, ...] | None

    def size(self, axis: int) -> int | None:
        """None where the axis is free or absent."""
        size = self.shape[axis] if self.shape and axis < len(self.shape) else None
        return size if isinstance(size, int) else None

    def __str__(self) -> str:
        return f"{self.dtype}[{', '.join(map(str, self.shape))}]" if self.shape else str(self.dtype)


@dataclass(frozen=True)
class SessionSettings:
    threads: int | None = None  # a negative -n is the cores divided by n, rounded up
    inter_op_threads: int | None = None
    execution_mode: Literal["sequential", "parallel"] = "sequential"
    optimize: bool = True  # our own graphs are fused already


class Session(Protocol):
    inputs: dict[str, Port]
    outputs: dict[str, Port]  # in the graph's order

    def run(
        self,
        feeds: Mapping[str, Array | Tensor],
        read: Sequence[str],
        keep: Sequence[str],
        into: Mapping[str, Tensor],
    ) -> dict[str, Any]:
        """Outputs in `read` come as arrays and those in `keep` as tensors; `into` is written in place."""

    def end_profile(self) -> str:
        """ONNX Runtime's own record of a profiled session, as JSON."""

    def close(self) -> None: ...


class Move(NamedTuple):
    """A run of positions to copy from one row of a tensor to one row of another."""

    source_row: int
    target_row: int
    source_start: int
    target_start: int
    length: int


class Engine(Protocol):
    """ONNX Runtime."""

    max_model_bytes: int | None

    async def open_session(
        self,
        graph: Sequence[File],
        data: Mapping[str, Sequence[File]],
        settings: SessionSettings,
        *,
        profiled: bool = False,
    ) -> Session:
        """`data` holds the external weights, by the graph's names for them. Each file comes as its shards."""

    async def search(self, file: File, markers: Sequence[bytes], length: int) -> list[list[bytes]]:
        """For each marker, the `length` bytes after each of its places. The file stays outside Python."""

    def upload(self, array: Array) -> Tensor: ...

    def download(self, tensor: Tensor) -> Array: ...

    def zeros(self, shapes: Sequence[tuple[int, ...]], dtype: np.dtype[Any]) -> list[Tensor]: ...

    def first_rows(self, tensors: Sequence[Tensor], count: int) -> list[Tensor]:
        """Views that share the tensors' memory."""

    def copy(
        self, sources: Sequence[Tensor], targets: Sequence[Tensor], time_axis: int, moves: Sequence[Move]
    ) -> None:
        """Apply the moves, in order, to each source and its target. Rows are axis 0."""

    async def yield_to_loop(self) -> None:
        """Let other tasks and a "stop" message in. Cheap enough to call after every step."""


# Text


class Tokenizer(Protocol):
    unknown_id: int | None

    def encode(self, text: str, *, add_special_tokens: bool = True, plain: bool = False) -> list[int]:
        """The ids of transformers' fast tokenizer. With `plain`, text such as `</s>` is not a token."""

    def encode_target(self, text: str) -> list[int]:
        """Plain text as the decoder would write it, with no special tokens."""

    def piece(self, token_id: int) -> str:
        """A token that the decoder writes, as its file spells it. A special token's is empty."""

    def escape(self, text: str) -> str:
        """`text` in a form that `encode` reads as plain text, also as part of a longer string."""

    def decode(self, ids: Sequence[int]) -> str:
        """Special tokens and ids past the vocabulary are left out; spaces are not cleaned up."""

    def vocabulary(self) -> list[str]:
        """The piece of each id that the decoder writes, as its file spells it. A special token's is empty."""

    def close(self) -> None: ...
