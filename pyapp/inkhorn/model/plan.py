"""The stage plan: runs a manifest's graphs in order, and keeps nothing between requests."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from inkhorn.model.manifest import Phase, Stage, Variant
from inkhorn.model.profiling import ProfiledSession
from inkhorn.runtime.interface import Port, Session, Tensor
from inkhorn.tracing import Trace, current_trace, span

OpenStage = Callable[[Stage, bool], Awaitable[Session]]  # the flag asks for a profiled session


@dataclass(frozen=True)
class _Call:
    """One stage's run, in the graph's own names."""

    stage: Stage
    session: Session
    typed: list[tuple[str, np.dtype[Any]]]  # the ports that may get an array, which the cache never is
    read: list[str]
    keep: list[str]
    into: list[tuple[str, str]]


class StagePlan:
    def __init__(self, variant: Variant, sessions: Mapping[str, Session], open_stage: OpenStage) -> None:
        self.variant = variant
        self.sessions = sessions
        self._open_stage = open_stage
        self._profiled: dict[tuple[Trace | None, str], ProfiledSession] = {}
        self._calls: dict[tuple[Phase, tuple[str, ...], tuple[str, ...], bool], list[_Call]] = {}

    def ports_taking(self, phase: Phase) -> dict[str, Port]:
        """By the value that each is fed."""
        return {
            value: self.sessions[stage.name].inputs[port]
            for stage in self.variant.stages_of(phase)
            for port, value in stage.inputs.items()
        }

    def ports_giving(self, phase: Phase) -> dict[str, Port]:
        return {
            value: self.sessions[stage.name].outputs[port]
            for stage in self.variant.stages_of(phase)
            for port, value in stage.outputs.items()
        }

    async def profile_if_asked(self) -> None:
        """Under a trace of operators, runs go to a second set of sessions until it ends."""
        trace = current_trace()
        if trace is None or not trace.operators:
            return
        for stage in self.variant.stages:
            if (key := (trace, stage.name)) not in self._profiled:
                session = await self._open_stage(stage, True)
                if key in self._profiled or not trace.recording:  # another call was faster
                    session.close()
                    continue
                self._profiled[key] = ProfiledSession(session, trace)
                trace.on_end.callback(self._end_profile, key)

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
            self._calls[key] = self._calls_for(self.variant.stages_of(phase), read, keep, into)
        values = dict(given)
        for call in self._calls[key]:
            with span(call.stage.name, "stage"):
                feeds = {port: values[value] for port, value in call.stage.inputs.items()}
                for port, dtype in call.typed:
                    if isinstance(fed := feeds[port], np.ndarray) and fed.dtype != dtype:
                        feeds[port] = fed.astype(dtype)
                targets = {port: into[value] for port, value in call.into}
                stand_in = self._profiled.get((current_trace(), call.stage.name)) if self._profiled else None
                outputs = (stand_in or call.session).run(feeds, call.read, call.keep, targets)
                for port, output in outputs.items():
                    values[call.stage.outputs[port]] = output
        return values

    def close(self) -> None:
        for session in self.sessions.values():
            session.close()

    def _end_profile(self, key: tuple[Trace, str]) -> None:
        self._profiled.pop(key).finish()

    def _calls_for(
        self, stages: Sequence[Stage], read: Collection[str], keep: Collection[str], into: Collection[str]
    ) -> list[_Call]:
        """Work back from what is wanted, so that a stage whose outputs nobody needs does not run."""
        calls: list[_Call] = []
        passed_on, cached = set(keep), {f"past.{entry.name}" for entry in self.variant.caches}
        for stage in reversed(stages):
            session, outputs = self.sessions[stage.name], stage.outputs.items()
            feeds = stage.inputs.items()
            call = _Call(
                stage,
                session,
                typed=[(port, session.inputs[port].dtype) for port, value in feeds if value not in cached],
                read=[port for port, value in outputs if value in read],
                keep=[port for port, value in outputs if value in passed_on and value not in read],
                into=[(port, value) for port, value in outputs if value in into],
            )
            if call.read or call.keep or call.into:
                calls.insert(0, call)
                passed_on.update(stage.inputs.values())
        return calls
