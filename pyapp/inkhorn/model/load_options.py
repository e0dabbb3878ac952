"""The options of `load`."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, Literal, TypedDict

from inkhorn.errors import OptionError
from inkhorn.model.manifest import PRECISIONS, Stage
from inkhorn.runtime.interface import SessionSettings
from inkhorn.runtime.threads import MOST_THREADS

LAYOUTS = ("genai", "fastt5", "optimum", "vespa")  # in the order in which they are recognised
_EXPORT_OPTIONS = ("layout", "name", "files", "ports")


class StageOptions(TypedDict, total=False):
    threads: int | None
    inter_op_threads: int | None
    execution_mode: Literal["sequential", "parallel"] | None


class LoadOptions(StageOptions, total=False):
    stages: Mapping[str, StageOptions] | None
    max_prompt_tokens: int | None
    layout: str | None
    name: str | None
    files: Mapping[str, str] | None
    ports: Mapping[str, str] | None


def _is_names(value: Any, item: type) -> bool:
    return isinstance(value, Mapping) and all(
        type(k) is str and isinstance(v, item) for k, v in value.items()
    )


_THREADS = (
    lambda value: type(value) is int and 0 != value <= MOST_THREADS,
    f"a count up to {MOST_THREADS}, or -n for the cores divided by n",
)
_RULES: dict[str, tuple[Any, str]] = {
    "threads": _THREADS,
    "inter_op_threads": _THREADS,
    "execution_mode": (lambda value: value in ("sequential", "parallel"), "'sequential' or 'parallel'"),
    "stages": (lambda value: _is_names(value, Mapping), "a dict such as {'encoder': {'threads': 2}}"),
    "max_prompt_tokens": (lambda value: type(value) is int and value > 0, "a count above 0"),
    "layout": (lambda value: type(value) is str and value.lower() in LAYOUTS, f"one of {', '.join(LAYOUTS)}"),
    "name": (lambda value: type(value) is str and value, "text"),
    "files": (lambda value: _is_names(value, str), "a dict of file names, such as {'encoder': 'a.onnx'}"),
    "ports": (lambda value: _is_names(value, str), "a dict of names, such as {'decoder_output': 'scores'}"),
}


def check_load_options(precision: object, options: Mapping[str, Any]) -> None:
    if precision is not None and precision not in PRECISIONS:
        raise OptionError(f"precision must be 'int8', 'fp32' or None, not {precision!r}.")
    _check(options, ("precision", "on_progress", *_RULES), "load")
    for name, settings in (options.get("stages") or {}).items():
        _check(settings, StageOptions.__annotations__, f"the stage {name}")


def _check(options: Mapping[str, object], known: Collection[str], subject: str) -> None:
    for name, value in options.items():
        if name not in known:
            close = get_close_matches(str(name), list(known), n=1)
            advice = f"Did you mean '{close[0]}'? " if close else ""
            raise OptionError(f"Unknown option '{name}' for {subject}. {advice}It takes: {', '.join(known)}.")
        is_valid, expected = _RULES[name]
        if value is not None and not is_valid(value):
            raise OptionError(f"{name} must be {expected}, not {value!r}.")


def export_options(options: Mapping[str, object]) -> list[str]:
    """Those given that only another tool's export takes."""
    return [name for name in _EXPORT_OPTIONS if options.get(name)]


def settings_of(stages: Collection[Stage], options: LoadOptions) -> dict[str, SessionSettings]:
    """A stage's own options come first, then those for all stages, then the model's."""
    settings, by_stage = {stage.name: stage.settings for stage in stages}, options.get("stages") or {}
    for name in by_stage.keys() - settings.keys():
        raise OptionError(f"The model has no stage {name!r}. It has: {', '.join(settings)}.")
    for name in settings:
        for given in (options, by_stage.get(name, {})):
            chosen: dict[str, Any] = {key: given.get(key) for key in StageOptions.__annotations__}
            settings[name] = replace(settings[name], **{k: v for k, v in chosen.items() if v is not None})
    return settings
