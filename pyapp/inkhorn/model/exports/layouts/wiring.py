"""Connecting a stage's inputs and outputs to the values of the plan."""

from collections.abc import Mapping
from dataclasses import replace

from inkhorn.model.manifest import CacheEntry, Stage
from inkhorn.runtime.interface import Port, Session

ENCODER_STATES = CacheEntry("encoder_states", "cross", time_axis=1)
STATES_IN, STATES_OUT = f"past.{ENCODER_STATES.name}", f"present.{ENCODER_STATES.name}"
TIME_AXIS = 2  # of [rows, heads, positions, head size]


def wired(
    stage: Stage,
    session: Session,
    inputs: Mapping[str, str],
    outputs: Mapping[str, str],
    optional: Mapping[str, str] | None = None,
) -> Stage:
    """Exporters drop the inputs that a graph does not read, so those are `optional`."""
    taken = {port: value for port, value in (optional or {}).items() if port in session.inputs}
    return replace(stage, inputs={**inputs, **taken}, outputs=dict(outputs))


def cache_shape(port: Port, heads: int | None, head_size: int | None) -> tuple[int, ...]:
    """As the graph declares it, or else as the config does. Empty if neither tells."""
    heads, head_size = port.size(1) or heads, port.size(3) or head_size
    return (0, heads, 0, head_size) if heads and head_size else ()
