"""What generation hands back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

FinishReason = Literal["end", "length", "stop", "cancelled"]


@dataclass(frozen=True)
class Chunk:
    """What is new for one prompt. A prompt's chunks, joined, equal its result."""

    text: str
    token_ids: list[int]
    index: int = 0  # the prompt's place in a batch
    finish_reason: FinishReason | None = None  # set on a prompt's last chunk


@dataclass(frozen=True)
class Result:
    text: str
    token_ids: list[int]  # new tokens only, with the end token if it was reached
    finish_reason: FinishReason
    score: float | None = None  # transformers' sequence score under beams, else the sum of `logprobs`
    logprobs: list[float] | None = None  # with `logprobs=True`
    confidence: float = 0.0  # the tokens' mean log-probability
    constraints_met: bool = True  # whether every forced word is there
    runners_up: "tuple[Result, ...]" = field(default=(), repr=False)
    # The terms of `confidence`. Unlike `logprobs`, they cost nothing.
    confidences: tuple[float, ...] = field(default=(), repr=False, compare=False)

    @property
    def sequences(self) -> "list[Result]":
        """All `num_return_sequences` sequences. The first is this result."""
        return [self, *self.runners_up]


OnToken = Callable[[Chunk], object]
OnResult = Callable[[int, Result], object]
