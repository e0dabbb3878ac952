"""A grammar as a deterministic automaton over bytes, whose states are made when a token first needs them."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkhorn.decoding.grammar.symbols import (
    END,
    Edge,
    Stack,
    Symbol,
    completions,
    edges_of,
    follow,
    joined,
    shortest,
)
from inkhorn.decoding.grammar.vocabulary import ALIKE, Columns, Vocabulary
from inkhorn.decoding.scores import Indices
from inkhorn.decoding.values import Phrase

MAX_READINGS = 2000  # of one text; beyond them, those that are furthest from their end are given up
_MOST_KEPT = 50_000  # stacks and edges in states, after which all are made afresh
_MOST_TOKENS_KEPT = 1_000_000  # in `Reach`es
_STATES_PER_REACH = 1000
_MANY_TOKENS = 4000  # from which it is quicker to read one of each shape
_MANY_FIRST_BYTES = 100
_DEPENDS = -1  # in place of a state, where tokens of one shape part ways
_EACH_BYTE = list(range(1, 256))


class State:
    """All readings of the text so far."""

    def __init__(self, machine: "Machine", stacks: tuple[Stack, ...]) -> None:
        self._machine = machine
        self.stacks = stacks
        self.cuts: list[int] | None = None  # between two of these, all bytes lead to the same state
        self.targets: dict[int, State | None] = {}  # by the number of cuts up to the byte

    @cached_property
    def edges(self) -> list[Edge]:
        edges = [edge for stack in self.stacks for edge in edges_of(stack) if edge is not END]
        self._machine.kept += len(edges)
        return edges

    @cached_property
    def closing(self) -> bytes | None:
        """A short text that completes the value: empty if it is complete, None if nothing can."""
        return shortest(map(self._machine.closing_of, self.stacks))

    @cached_property
    def tokens_to_close(self) -> Phrase | None:
        return None if self.closing is None else self._machine.vocabulary.spell(self.closing)

    @cached_property
    def _bytes_to_close(self) -> int | None:
        """A bound on the tokens that is quicker to find, where each byte has a token."""
        closing = self.closing
        if closing is None or closing.translate(None, self._machine.vocabulary.single_bytes):
            return None
        return len(closing)

    def closes_within(self, room: int) -> bool:
        if self._bytes_to_close is not None and self._bytes_to_close <= room:
            return True
        return self.tokens_to_close is not None and len(self.tokens_to_close) <= room

    def after(self, text: bytes) -> "State | None":
        state = self
        for byte in text:
            run = bisect_right(state.cuts or state.split(), byte)
            if run not in state.targets:
                state.targets[run] = state._step(byte)
            if (following := state.targets[run]) is None:
                return None
            state = following
        return state

    def split(self) -> list[int]:
        if self.cuts is None:
            if all(isinstance(target, tuple) for _, _, target in self.edges):
                self.cuts = sorted({1, *(cut for low, high, _ in self.edges for cut in (low, high + 1))})
            else:
                self.cuts = _EACH_BYTE
        return self.cuts

    def runs(self) -> list[tuple[int, int, "State"]]:
        """The bytes from one to before another, with the state that they lead to."""
        cuts = self.split()
        spans = ((low, end) for low, end in zip([0, *cuts], [*cuts, 256], strict=True) if low < end)
        return [(low, end, target) for low, end in spans if (target := self.after(bytes([low])))]

    def _step(self, byte: int) -> "State | None":
        stacks = [follow(target, byte) for low, high, target in self.edges if low <= byte <= high]
        return self._machine.state(stacks) if stacks else None


class _Opening(NamedTuple):
    """The start of a text, for a tokenizer that drops a space there. Some drop all, so none may follow."""

    rest: Stack
    may_skip: bool = True

    def edges(self) -> list[Edge]:
        edges: list[Edge] = [(32, 32, (_Opening(self.rest, False),))] if self.may_skip else []
        for edge in edges_of(self.rest):
            low, high, target = edge
            edges += [END] if edge is END else [(max(low, 33), high, target)] if high > 32 else []
        return edges

    def closing(self) -> bytes | None:
        return next((text for text in completions(self.rest, 1000) if not text or text[0] > 32), None)


class Reach(NamedTuple):
    """Every token that a state can read."""

    tokens: Indices
    ends: NDArray[np.int16]  # for each token, a place in `states`
    states: dict[int, State]


class Machine:
    def __init__(self, start: Stack, vocabulary: Vocabulary, prefix: bytes = b"") -> None:
        self.vocabulary = vocabulary
        self.kept = 0
        self._states: dict[tuple[Stack, ...], State] = {}
        self._closings: dict[Symbol, bytes | None] = {}
        self._reaches: dict[State, Reach | None] = {}
        self._tokens_kept = 0
        stacks = begun.stacks if (begun := self.state([start]).after(prefix)) else ()
        self.start = self.state([(_Opening(one),) if vocabulary.drops_first_space else one for one in stacks])

    def state(self, stacks: list[Stack]) -> State:
        key = tuple(dict.fromkeys(stacks) if len(stacks) > 1 else stacks)
        if len(key) > MAX_READINGS:
            lengths = {stack: len(text) for stack in key if (text := self.closing_of(stack)) is not None}
            key = tuple(sorted(lengths, key=lengths.__getitem__)[:MAX_READINGS])
        if (state := self._states.get(key)) is None:
            state = self._states[key] = State(self, key)
            self.kept += len(key)
        return state

    def closing_of(self, stack: Stack) -> bytes | None:
        closings = self._closings
        for symbol in stack:
            if symbol not in closings:
                closings[symbol] = symbol.closing()
                self.kept += 1 + len(closings[symbol] or b"") // 200
        return joined(map(closings.__getitem__, stack))

    def tidy(self) -> None:
        """Keep the memory bounded. States that are in use stay valid."""
        if self.kept > _MOST_KEPT or self._tokens_kept > _MOST_TOKENS_KEPT:
            for state in (self.start, *self._states.values()):
                state.targets.clear()
            self._states, self._closings, self._reaches = {}, {}, {}
            self.kept = self._tokens_kept = 0

    def reach(self, state: State) -> Reach | None:
        """None if the tokens lead to too many different states."""
        if state not in self._reaches:
            found = self._reaches[state] = self._walk(state)
            self._tokens_kept += len(found.tokens) if found else 0
        return self._reaches[state]

    def _walk(self, start: State) -> Reach | None:
        """Read all tokens at once, byte by byte."""
        if start.split() is _EACH_BYTE and len(start.runs()) > 64:
            return None
        columns = self.vocabulary.columns
        table = _Table(start)
        table.fill([1])
        firsts = table.rows[1].nonzero()[0]
        if not table.fill(table.rows[1, firsts].tolist()):
            return None
        ends = np.zeros(len(columns.starts), np.int16)
        if (tokens := table.few_candidates(columns, firsts)) is not None:
            if not table.read(columns, tokens, ends):
                return None
            tokens = tokens[ends.take(tokens) > 0]
        else:
            samples, stand_ins = self.vocabulary.shapes
            if not table.read(columns, samples, ends, by_shape=True):
                return None
            ends = ends.take(stand_ins)
            if not table.read(columns, (ends == _DEPENDS).nonzero()[0], ends):
                return None
            tokens = ends.nonzero()[0]
        ends = ends.take(tokens)
        reached = np.bincount(ends).nonzero()[0].tolist()
        return Reach(tokens, ends, {number: table.states[number - 1] for number in reached})


class _Table:
    """The moves of the states that one walk meets. They are numbered from 1, and 0 is a dead end."""

    def __init__(self, start: State) -> None:
        self.states = [start]
        self.rows = np.zeros((64, 256), np.intp)
        self._rows_by_shape = np.zeros_like(self.rows)
        self._numbers = {start: 1}
        self._filled: set[int] = set()

    @property
    def is_unfinished(self) -> bool:
        return len(self._filled) < len(self.states)

    def few_candidates(self, columns: Columns, firsts: Indices) -> Indices | None:
        """The tokens whose first two bytes the start can read, unless they are many."""
        if len(firsts) > _MANY_FIRST_BYTES:
            return None
        possible = np.ones((len(firsts), 257), np.bool_)
        possible[:, :256] = self.rows[self.rows[1, firsts]] > 0
        rows, seconds = possible.nonzero()
        heads = 257 * firsts.take(rows) + seconds
        begins = columns.head_starts.take(heads)
        counts = columns.head_starts.take(heads + 1) - begins
        if (total := counts.sum()) >= _MANY_TOKENS:
            return None
        places = np.arange(total) + (begins + counts - counts.cumsum(dtype=np.intp)).repeat(counts)
        return np.sort(columns.by_head.take(places))

    def read(
        self, columns: Columns, tokens: Indices, ends: NDArray[np.int16], *, by_shape: bool = False
    ) -> bool:
        """Note in `ends` [vocab] where each token leads. False if there are too many states."""
        places, at = columns.starts.take(tokens), np.ones(len(tokens), np.intp)
        stops = places + columns.lengths.take(tokens)
        while len(tokens):
            if self.is_unfinished and not self.fill(np.bincount(at).nonzero()[0].tolist()):
                return False
            rows = self._rows_by_shape if by_shape else self.rows
            at = rows.ravel().take((at << 8) + columns.text.take(places))
            ends[tokens] = at
            places = places + 1
            alive = ((at > 0) & (places < stops)).nonzero()[0]
            tokens, places, stops, at = (one.take(alive) for one in (tokens, places, stops, at))
        return True

    def fill(self, numbers: list[int]) -> bool:
        for number in numbers:
            if number in self._filled:
                continue
            if len(self.states) > _STATES_PER_REACH:
                return False
            self._filled.add(number)
            for low, end, target in self.states[number - 1].runs():
                if target not in self._numbers:
                    self.states.append(target)
                    self._numbers[target] = len(self.states)
                self.rows[number, low:end] = self._numbers[target]
            self._rows_by_shape[number] = row = self.rows[number]
            for kind in ALIKE:
                if len(set(row[kind].tolist())) > 1:
                    self._rows_by_shape[number, kind] = _DEPENDS
            while len(self.states) >= len(self.rows):
                self.rows, self._rows_by_shape = (
                    np.concatenate([rows, np.zeros_like(rows)]) for rows in (self.rows, self._rows_by_shape)
                )
        return True
