"""Rows that go through another tool's graphs together. They are all at the same position."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from inkhorn.errors import ModelError
from inkhorn.model.exports.feeding import Feeder
from inkhorn.model.interface import Ints, Traits
from inkhorn.model.plan import StagePlan
from inkhorn.runtime.interface import Array, Engine, Move, Tensor


@dataclass(frozen=True)
class Group:
    """Nothing in it is ever written to, so groups may share tensors."""

    tokens: Ints  # [rows, length]: what the decoder has read
    prompts: tuple[int, ...]  # rows with one number have the same cross-attention cache
    source_mask: Array | None = None
    cross: dict[str, Tensor] = field(default_factory=dict)  # by the values that they are fed as
    own: dict[str, Tensor] = field(default_factory=dict)  # may be longer than `tokens`


class GroupRunner:
    """Runs the plan on groups, for the cache styles "growing" and "none"."""

    def __init__(self, plan: StagePlan, engine: Engine, pad_id: int) -> None:
        self.plan = plan
        self._engine = engine
        self._pad_id = pad_id
        self._cached = plan.variant.cache_style == "growing"
        self._later = Feeder(plan, engine, "later")
        self._first = Feeder(plan, engine, "first") if self._cached else self._later
        entries = plan.variant.caches
        self._time_axes = {f"past.{entry.name}": entry.time_axis for entry in entries}
        self._own = tuple(f"present.{entry.name}" for entry in entries if entry.kind == "self")
        cross = [f"present.{entry.name}" for entry in entries if entry.kind == "cross"]
        self._encoded = tuple(value for value in cross if value in plan.ports_giving("once"))
        self._made_first = tuple(value for value in cross if value not in self._encoded)
        # GroupQueryAttention takes several tokens after a past only in one row.
        self.one_row = self._first.one_row or self._later.one_row or (self._later.width or 1) > 1
        # Whether several tokens can follow a past in one run, as windows and a reused cache need.
        self.reads_on = self._first.takes_past or self._later.width != 1

    def narrowed(self, traits: Traits) -> Traits:
        """What is left of `traits` with these graphs. A window's padding takes positions too."""
        context, feeders = traits.max_positions, (self._first, self._later)
        first, later = (min(context - (f.width or 1) + 1, f.most_positions or context) for f in feeders)
        prompt_room = traits.max_prompt_tokens if traits.decoder_start_id is not None else first
        outputs = [self.plan.ports_giving(feeder.phase) for feeder in feeders]
        return replace(
            traits,
            max_prompt_tokens=min(traits.max_prompt_tokens, prompt_room),
            max_positions=later,
            has_hidden_states=all("hidden" in ports for ports in outputs),
            can_join=False,  # rows that join late would run apart
            can_draft=self._later.width is None and outputs[1]["logits"].size(1) != 1,
        )

    def window(self, wanted: int, most: int) -> int:
        """How many tokens of a prompt to read at once."""
        width = self._first.width or 1
        return -(-wanted // width) * width if self._cached and self.reads_on else most

    def encode(self, prompts: Sequence[Sequence[int]]) -> Group:
        lengths = np.array([len(prompt) for prompt in prompts])
        mask = (np.arange(lengths.max()) < lengths[:, None]).astype(np.int64)
        ids = np.full(mask.shape, self._pad_id, np.int64)
        ids[mask == 1] = [token for prompt in prompts for token in prompt]
        values = self.plan.run("once", {"source_ids": ids, "source_mask": mask}, keep=self._encoded)
        cross = {_past(value): values[value] for value in self._encoded}
        return Group(ids[:, :0], tuple(range(len(prompts))), mask, cross)

    def run(self, group: Group, tokens: Ints, last: int, hidden: bool) -> tuple[Group, list[Array]]:
        """The group after `tokens`; the logits of the `last` of them, if any, and their hidden states."""
        if not self._cached:
            whole = np.hstack([group.tokens, tokens])
            outputs: list[Array] = []
            if last or hidden:
                _, outputs = self._run(self._later, replace(group, tokens=whole[:, :0]), whole, last, hidden)
            return replace(group, tokens=whole), [output[:, -tokens.shape[1] :] for output in outputs]
        pieces: list[list[Array]] = []
        while count := tokens.shape[1]:
            windowed = count > 1 and self._first.takes_past and self._later.width is not None
            feeder = self._first if windowed or not group.tokens.size else self._later
            width = min(count, feeder.width or count)
            wanted = max(0, last - (count - width))
            group, outputs = self._run(feeder, group, tokens[:, :width], wanted, hidden)
            pieces.append(outputs if wanted or not last else [np.zeros(0), *outputs])
            tokens = tokens[:, width:]
        if len(pieces) == 1:
            return group, pieces[0]
        return group, [
            np.hstack([part for part in parts if part.size]) for parts in zip(*pieces, strict=True)
        ]

    def select(self, group: Group, rows: list[int]) -> Group:
        if rows == list(range(len(group.prompts))):
            return group
        prompts = tuple(group.prompts[row] for row in rows)
        mask = None if group.source_mask is None else group.source_mask[rows]
        cross = group.cross if prompts == group.prompts else self._gathered(group.cross, rows)
        return Group(group.tokens[rows], prompts, mask, cross, self._gathered(group.own, rows))

    def _run(
        self, feeder: Feeder, group: Group, tokens: Ints, last: int, hidden: bool
    ) -> tuple[Group, list[Array]]:
        length, count = group.tokens.shape[1], tokens.shape[1]
        padding = (feeder.width or count) - count
        padded = np.pad(tokens, ((0, 0), (0, padding)), constant_values=self._pad_id) if padding else tokens
        given = feeder.feeds(
            padded, length, group.cross | group.own if length else group.cross, last + padding
        )
        given["source_mask"] = group.source_mask
        cross = () if length else self._made_first
        # The logits of positions that nobody wants stay in the runtime.
        all_logits = last == count + padding
        read = ("logits",) * all_logits + ("hidden",) * hidden
        keep = self._own + cross + ("logits",) * (last > 0 and not all_logits)
        values = self.plan.run(feeder.phase, given, read=read, keep=keep)

        outputs = []
        if last:
            outputs.append(values["logits"] if all_logits else self._tail(values["logits"], last, padding))
        if hidden:
            outputs.append(values["hidden"][:, :count])
        own = {}
        for present in self._own:
            past = _past(present)
            own[past] = feeder.past_after(past, group.own.get(past), values[present], length, count + padding)
        kept = group.cross | {_past(value): values[value] for value in cross} if cross else group.cross
        group = Group(np.hstack([group.tokens, tokens]), group.prompts, group.source_mask, kept, own)
        return group, [output.astype(np.float32, copy=False) for output in outputs]

    def _tail(self, logits: Tensor, last: int, padding: int) -> Array:
        rows, positions, vocab = logits.shape
        if positions < last + padding:
            raise ModelError("The export gives only a window's last logits, but there the window is padded.")
        (tail,) = self._engine.zeros([(rows, last, vocab)], logits.dtype)
        moves = [Move(row, row, positions - padding - last, 0, last) for row in range(rows)]
        self._engine.copy([logits], [tail], 1, moves)
        return self._engine.download(tail)

    def _gathered(self, tensors: dict[str, Tensor], rows: list[int]) -> dict[str, Tensor]:
        alike: dict[tuple[int, int, np.dtype[np.generic]], list[str]] = {}
        for past, tensor in tensors.items():
            axis = self._time_axes[past]
            alike.setdefault((axis, tensor.shape[axis], tensor.dtype), []).append(past)
        gathered: dict[str, Tensor] = {}
        for (axis, length, dtype), names in alike.items():
            sources = [tensors[past] for past in names]
            targets = self._engine.zeros([(len(rows), *source.shape[1:]) for source in sources], dtype)
            moves = [Move(parent, row, 0, 0, length) for row, parent in enumerate(rows)]
            self._engine.copy(sources, targets, axis, moves)
            gathered.update(zip(names, targets, strict=True))
        return gathered


def _past(present: str) -> str:
    return "past" + present.removeprefix("present")
