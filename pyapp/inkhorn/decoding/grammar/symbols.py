"""What a grammar is made of. A stack of symbols says what is still to be written, in bytes of UTF-8."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from heapq import heappop, heappush
from itertools import groupby
from typing import NamedTuple, Protocol


class Symbol(Protocol):
    """Hashable, and never changed."""

    def edges(self) -> "Iterable[Edge]":
        """The bytes that it can start with, each with what then takes its place. `END` if it can be empty."""

    def closing(self) -> bytes | None:
        """A short text that it stands for, empty if it can be. None if there is none."""


Stack = tuple[Symbol, ...]  # the next to be written comes first
Target = Stack | Callable[[int], Stack]  # a function where it matters which byte was read
Edge = tuple[int, int, Target]  # for the bytes from the first to the second

END: Edge = (-1, -1, ())


def follow(target: Target, byte: int) -> Stack:
    return target if isinstance(target, tuple) else target(byte)


def edges_of(stack: Stack) -> Iterator[Edge]:
    for place, symbol in enumerate(stack, 1):
        rest, may_end = stack[place:], False
        for edge in symbol.edges():
            if edge is END:
                may_end = True
            else:
                yield edge[0], edge[1], _before(edge[2], rest)
        if not may_end:
            return
    yield END


def _before(target: Target, rest: Stack) -> Target:
    return target + rest if isinstance(target, tuple) else lambda byte: target(byte) + rest


def joined(parts: Iterable[bytes | None], separator: bytes = b"") -> bytes | None:
    found = []
    for part in parts:
        if part is None:
            return None
        found.append(part)
    return separator.join(found)


def closing_of(stack: Stack) -> bytes | None:
    return joined(symbol.closing() for symbol in stack)


def shortest(texts: Iterable[bytes | None]) -> bytes | None:
    return min((text for text in texts if text is not None), key=len, default=None)


def completions(stack: Stack, tries: int, spend: Callable[[int], None] | None = None) -> Iterator[bytes]:
    """Different texts that the stack stands for, short ones first, as many as turn up in `tries` bytes."""
    if (first := closing_of(stack)) is None:
        return
    yield first
    seen, count = {first}, 0
    queue = [(0, count, b"", stack)]
    while queue and count < tries:
        _, _, lead, stack = heappop(queue)
        for low, high, target in edges_of(stack):
            for byte in some_bytes(low, high):
                count += 1
                after, text = follow(target, byte), lead + bytes([byte])
                rest = closing_of(after)
                if spend:
                    spend(5 + len(rest or b"") // 20)
                if rest is not None:
                    heappush(queue, (len(text) + len(rest), -count, text, after))
                    if text + rest not in seen:
                        seen.add(text + rest)
                        yield text + rest


def some_bytes(low: int, high: int) -> range:
    """Up to 26 of an edge's bytes: letters, if it has them."""
    low = next((first for first in b"aA0" if low <= first <= high), low)
    return range(max(low, 0), min(high + 1, low + 26))


class Fixed(NamedTuple):
    text: bytes

    def edges(self) -> Iterable[Edge]:
        return [(self.text[0], self.text[0], (Fixed(self.text[1:]),) if self.text[1:] else ())]

    def closing(self) -> bytes:
        return self.text


class Branch:
    """Edges that are known in advance."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        self._edges = list(edges)

    def edges(self) -> Iterable[Edge]:
        return self._edges

    def closing(self) -> bytes | None:
        return self._closing

    @cached_property
    def _closing(self) -> bytes | None:
        if END in self._edges:
            return b""
        return shortest(joined([bytes([low]), closing_of(follow(to, low))]) for low, _, to in self._edges)


class OneOf:
    """A trie of texts, which grows where it is walked."""

    def __init__(self, texts: Iterable[bytes], start: int = 0) -> None:
        self._texts = sorted(texts)
        self._start = start

    def edges(self) -> Iterable[Edge]:
        return self._edges

    def closing(self) -> bytes | None:
        return min(self._texts, key=len)[self._start :] if self._texts else None

    @cached_property
    def _edges(self) -> list[Edge]:
        after = self._start + 1
        return [
            (byte[0], byte[0], (OneOf(texts, after),)) if byte else END
            for byte, texts in groupby(self._texts, lambda text: text[self._start : after])
        ]
