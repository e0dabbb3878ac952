"""`inkhorn inspect`"""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from inkhorn.cli.flags import add_model_flags, loaded_model
from inkhorn.cli.streams import show
from inkhorn.errors import escape_controls

if TYPE_CHECKING:
    from inkhorn.api import Model

USAGE = "MODEL"

_WHEN = {"once": "once per prompt", "first": "first step", "later": "later steps", "always": "every step"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, default=None)


async def run(arguments: argparse.Namespace) -> None:
    async with loaded_model(arguments) as model:
        show(escape_controls("\n".join(_describe(model))) + "\n")


def _describe(model: "Model") -> Iterator[str]:
    manifest, variant = model.manifest, model.plan.variant
    yield f"{manifest.name}: {manifest.family}, {model.precision}, {model.size / 1e6:.1f} MB"
    yield f"Prompts of up to {manifest.max_prompt_tokens} tokens; {manifest.max_positions} positions"
    for phase, width in variant.widths.items():
        yield f"Tokens in a run, {_WHEN[phase]}: exactly {width}"
    for stage in variant.stages:
        session = model.plan.sessions[stage.name]
        yield f"\n{stage.name} ({_WHEN[stage.when]}): {', '.join([stage.graph, *stage.data])}"
        yield from (
            f"  in   {port} <- {value}  {session.inputs[port]}" for port, value in stage.inputs.items()
        )
        yield from (
            f"  out  {port} -> {value}  {session.outputs[port]}" for port, value in stage.outputs.items()
        )
