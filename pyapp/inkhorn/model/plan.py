"""The stage plan: runs a manifest's graphs in order, and keeps nothing between requests."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from inkhorn.model.manifest import Stage, Variant
from inkhorn.runtime.interface import Session, Tensor
from inkhorn.tracing import span

Phase = Literal["once", "first", "later"]


@dataclass(frozen=True)
class _Call:
    """One stage's run, in the graph's own names."""

    stage: Stage
    session: Session
    feeds: list[tuple[str, str, np.dtype[Any]]]
    read: list[str]
    keep: list[str]
    into: list[tuple[str, str]]


class StagePlan:
    def __init__(self, variant: Variant, sessions: Mapping[str, Session]) -> None:
        self.variant = variant
        self.sessions = sessions
        self._calls: dict[tuple[Phase, tuple[str, ...], tuple[str, ...], bool], list[_Call]] = {}

    def stages(self, phase: Phase) -> list[Stage]:
        every_step = () if phase == "once" else ("always",)
        return [stage for stage in self.variant.stages if stage.when in (phase, *every_step)]

    def gives(self, value: str) -> bool:
        return any(value in stage.outputs.values() for stage in self.stages("later"))

    def run(
        self,
        phase: Phase,
        given: Mapping[str, Any],
        *,
        read: tuple[str, ...] = (),
        keep: tuple[str, ...] = (),
        into: Mapping[str, Tensor] | None = None,
    ) -> dict[str, Any]:
        """Values in `read` come back as arrays and those in `keep` as tensors; `into` is written in place."""
        into = into or {}
        key = (phase, read, keep, bool(into))
        if key not in self._calls:
            self._calls[key] = self._calls_for(self.stages(phase), read, keep, into)
        values = dict(given)
        for call in self._calls[key]:
            feeds = {port: _as_type(values[value], dtype) for port, value, dtype in call.feeds}
            targets = {port: into[value] for port, value in call.into}
            with span(call.stage.name, "stage"):
                outputs = call.session.run(feeds, call.read, call.keep, targets)
            values.update((call.stage.outputs[port], output) for port, output in outputs.items())
        return values

    def close(self) -> None:
        for session in self.sessions.values():
            session.close()

    def _calls_for(
        self, stages: Sequence[Stage], read: Collection[str], keep: Collection[str], into: Collection[str]
    ) -> list[_Call]:
        """Work back from what is wanted, so that a stage whose outputs nobody needs does not run."""
        calls: list[_Call] = []
        passed_on = set(keep)
        for stage in reversed(stages):
            session, outputs = self.sessions[stage.name], stage.outputs.items()
            call = _Call(
                stage,
                session,
                feeds=[(port, value, session.inputs[port].dtype) for port, value in stage.inputs.items()],
                read=[port for port, value in outputs if value in read],
                keep=[port for port, value in outputs if value in passed_on and value not in read],
                into=[(port, value) for port, value in outputs if value in into],
            )
            if call.read or call.keep or call.into:
                calls.insert(0, call)
                passed_on.update(stage.inputs.values())
        return calls


def _as_type(value: Any, dtype: np.dtype[Any]) -> Any:
    return value.astype(dtype, copy=False) if isinstance(value, np.ndarray) else value
