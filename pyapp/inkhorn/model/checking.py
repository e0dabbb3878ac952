"""The check of a stage plan against its graphs. It runs once, at load."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from inkhorn.errors import ModelError
from inkhorn.model.manifest import Phase, Stage, Variant
from inkhorn.runtime.interface import Port, Session

EMPTY = "empty."  # a value of this prefix is a tensor with no elements, such as a model's unused images
_MOST_NAMES_SHOWN = 12


class _Form(NamedTuple):
    description: str
    kinds: str  # of numpy's dtypes
    rank: int | None


_IDS, _COUNTS = _Form("integers", "iu", 2), _Form("integers", "iu", 1)
_MASK, _STATES = _Form("numbers", "iubf", 2), _Form("floats", "f", 3)
_SOURCE = {"source_ids": _IDS, "source_mask": _MASK}
_UNCACHED = {"token_ids": _IDS, "token_mask": _MASK, "positions": _IDS, "logits_to_keep": _COUNTS}
# By cache style: what a step is given, and what it must give. The caches come on top.
_GIVEN = {
    "in_place": {"token_ids": _IDS, "past_lengths": _COUNTS, "logit_count": _COUNTS},
    "growing": _UNCACHED
    | {"cache_positions": _COUNTS, "last_positions": _IDS, "total_length": _COUNTS}
    | {"has_past": _Form("booleans", "b", 1)},
    "none": _UNCACHED,
}
_PER_POSITION = _Form("floats", "f", 2)
_WANTED = {
    "in_place": {"logits": _STATES, "hidden": _STATES, "log_norms": _PER_POSITION}
    | {"best_ids": _IDS, "best_logprobs": _PER_POSITION},
    "growing": {"logits": _STATES},
    "none": {"logits": _STATES},
}


def check_plan(variant: Variant, sessions: Mapping[str, Session], *, has_encoder: bool) -> Variant:
    """The same variant, with each stage after those whose outputs it needs."""
    _check_caches(variant)
    for stage in variant.stages:
        _check_names(stage, sessions[stage.name])
    if bool(variant.stages_of("once")) != has_encoder:
        raise ModelError(
            "The model has a decoder start token, but no encoder: no stage runs 'once'."
            if has_encoder
            else "The model has a stage that runs 'once', but no decoder start token."
        )
    order: TopologicalSorter[str] = TopologicalSorter({stage.name: () for stage in variant.stages})
    phases: list[Phase] = ["once"] if has_encoder else []
    phases += ["first", "later"] if variant.cache_style == "growing" else ["later"]
    for phase in phases:
        given, wanted = _contract(variant, phase, has_encoder)
        stages = variant.stages_of(phase)
        producers = _producers(stages, given)
        if variant.cache_style == "in_place" and "attention" in producers:
            wanted["attention"] = _Form("floats", "f", 4)
        _check_outputs(stages, sessions, producers, wanted)
        for stage in stages:
            order.add(stage.name, *_check_inputs(stage, sessions, producers, given))
    _check_fed_back(variant, sessions)
    try:
        names = list(order.static_order())
    except CycleError as error:
        cycle = [stage for stage in variant.stages if stage.name in error.args[1]]
        raise ModelError(
            f"The stages form a cycle, each needing the one before: {' -> '.join(error.args[1])}. "
            + _contents(cycle, sessions)
        ) from error
    return replace(variant, stages=tuple(sorted(variant.stages, key=lambda stage: names.index(stage.name))))


def _contract(variant: Variant, phase: Phase, has_encoder: bool) -> tuple[dict[str, _Form], dict[str, _Form]]:
    """What the stages of a phase are given, and what is wanted of them."""
    from_encoder = {value for stage in variant.stages_of("once") for value in stage.outputs.values()}
    given = dict(_SOURCE if phase == "once" else _GIVEN[variant.cache_style])
    wanted = {} if phase == "once" else dict(_WANTED[variant.cache_style])
    if has_encoder:
        given["source_mask"] = _MASK
    for entry in variant.caches:
        form, present = _Form("numbers", "iuf", len(entry.shape) or None), f"present.{entry.name}"
        made_in: tuple[Phase, ...] = ("first", "later")
        if entry.kind == "cross":
            made_in = ("first",) if variant.cache_style == "growing" else ("once",)
            made_in = ("once",) if present in from_encoder else made_in
        if phase in made_in:
            wanted[present] = form
        # Before it is first made, a cache is fed empty, which takes its shape.
        if phase == "later" or (phase == "first" and (entry.shape or made_in == ("once",))):
            given[f"past.{entry.name}"] = form
    return given, wanted


def _check_caches(variant: Variant) -> None:
    if any(entry.kind == "self" for entry in variant.caches) == (variant.cache_style == "none"):
        raise ModelError(f"The cache style {variant.cache_style!r} does not go with the plan's caches.")
    for entry in variant.caches:
        needs_shape = entry.shape or variant.cache_style == "in_place"
        if entry.time_axis < 1 or (needs_shape and entry.time_axis >= len(entry.shape)):
            raise ModelError(f"The cache {entry.name} of shape {entry.shape} has no axis {entry.time_axis}.")


def _check_names(stage: Stage, session: Session) -> None:
    for side, expected, found in (
        ("input", stage.inputs, session.inputs),
        ("output", stage.outputs, session.outputs),
    ):
        if missing := [name for name in expected if name not in found]:
            raise ModelError(
                f"{stage.graph} lacks the {side} {_listed(missing)}. "
                f"Expected: {_listed(list(expected))}. Found: {_ports(found)}."
            )
    if unfed := [name for name in session.inputs if name not in stage.inputs]:
        raise ModelError(
            f"Nothing provides the input {_listed(unfed)} of {stage.graph}. "
            f"Expected: {_listed(list(stage.inputs))}. Found: {_ports(session.inputs)}."
        )


def _producers(stages: Sequence[Stage], given: Mapping[str, _Form]) -> dict[str, tuple[Stage, str]]:
    producers: dict[str, tuple[Stage, str]] = {}
    for stage in stages:
        for port, value in stage.outputs.items():
            if value in producers or value in given:
                other = "Inkhorn itself"
                if value in producers:
                    other = f"the output {producers[value][1]} of the stage {producers[value][0].name}"
                raise ModelError(
                    f"The value {value} has two producers: {other}, and the output {port} of the stage "
                    f"{stage.name}, which gives {_listed(list(stage.outputs.values()))}."
                )
            producers[value] = (stage, port)
    return producers


def _check_outputs(
    stages: Sequence[Stage],
    sessions: Mapping[str, Session],
    producers: Mapping[str, tuple[Stage, str]],
    wanted: Mapping[str, _Form],
) -> None:
    if missing := [value for value in wanted if value not in producers]:
        raise ModelError(f"No stage gives the output {_listed(missing)}. {_contents(stages, sessions)}")
    for value, form in wanted.items():
        stage, port = producers[value]
        _check_form(stage, "output", port, sessions[stage.name].outputs, form)


def _check_inputs(
    stage: Stage,
    sessions: Mapping[str, Session],
    producers: Mapping[str, tuple[Stage, str]],
    given: Mapping[str, _Form],
) -> list[str]:
    """Returns the stages that this one needs."""
    ports, needed = sessions[stage.name].inputs, []
    for port, value in stage.inputs.items():
        if value in given:
            _check_form(stage, "input", port, ports, given[value])
        elif value in producers:
            _check_link(*producers[value], stage, port, sessions)
            needed.append(producers[value][0].name)
        elif not (value.startswith(EMPTY) and "token_mask" in given):
            raise ModelError(
                f"Nothing provides {value} for the input {port} of {stage.graph}. "
                f"There is: {_listed([*producers, *given])}. The graph takes: {_ports(ports)}."
            )
    return needed


def _check_fed_back(variant: Variant, sessions: Mapping[str, Session]) -> None:
    makers = {value: (stage, port) for stage in variant.stages for port, value in stage.outputs.items()}
    for stage in variant.stages:
        for port, value in stage.inputs.items():
            if value.startswith("past.") and (maker := makers.get(value.replace("past", "present", 1))):
                _check_link(*maker, stage, port, sessions)


def _check_link(maker: Stage, output: str, stage: Stage, port: str, sessions: Mapping[str, Session]) -> None:
    ports = sessions[stage.name].inputs
    made, taken = sessions[maker.name].outputs[output], ports[port]
    if made.dtype != taken.dtype or (made.shape and taken.shape and len(made.shape) != len(taken.shape)):
        raise ModelError(
            f"The input {port} of {stage.graph} is {taken}, but gets the output {output} of {maker.graph}, "
            f"which is {made}. The graph takes: {_ports(ports)}."
        )


def _check_form(stage: Stage, side: str, name: str, ports: Mapping[str, Port], form: _Form) -> None:
    port = ports[name]
    if port.dtype.kind not in form.kinds or (port.shape and form.rank and len(port.shape) != form.rank):
        raise ModelError(
            f"The {side} {name} of {stage.graph} is {port}, where {form.description} of rank "
            f"{form.rank or 'any'} are expected. Its {side}s: {_ports(ports)}."
        )


def _contents(stages: Sequence[Stage], sessions: Mapping[str, Session]) -> str:
    return " ".join(
        f"{stage.graph} takes {_ports(sessions[stage.name].inputs)}, "
        f"and gives {_ports(sessions[stage.name].outputs)}."
        for stage in stages
    )


def _ports(ports: Mapping[str, Port]) -> str:
    # The caches, which are many and have four axes, are the ones to leave out.
    names = sorted(ports, key=lambda name: len(ports[name].shape or ()) > 3)
    return _listed([f"{name} ({ports[name]})" for name in names])


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES_SHOWN
    return (", ".join(names[:_MOST_NAMES_SHOWN]) or "nothing") + (f" and {more} more" if more > 0 else "")
