"""An encoder and a decoder without a cache, as Vespa's generator takes them. Every name can be chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from inkhorn.model.exports.layouts.export import Export, Layout, Query
from inkhorn.model.exports.layouts.wiring import ENCODER_STATES, STATES_IN, STATES_OUT, wired
from inkhorn.model.manifest import Stage, Variant
from inkhorn.model.records import read_json
from inkhorn.runtime.interface import Session

_MAX_PROMPT_TOKENS = 1000  # Vespa's own default
_PORTS = {
    "encoder_input_ids": "input_ids",
    "encoder_attention_mask": "attention_mask",
    "encoder_output": "last_hidden_state",
    "decoder_input_ids": "input_ids",
    "decoder_attention_mask": "encoder_attention_mask",
    "decoder_encoder_hidden_states": "encoder_hidden_states",
    "decoder_output": "logits",
}
_HIDDEN = "decoder_hidden_states"  # an output that only contrastive search needs


def _graphs(names: Sequence[str]) -> dict[str, str]:
    """By role, where exactly one graph has the role in its name."""
    graphs = [name for name in names if name.endswith(".onnx")]
    found = {role: [name for name in graphs if role in name.lower()] for role in ("encoder", "decoder")}
    return {role: matches[0] for role, matches in found.items() if len(matches) == 1}


async def _read(query: Query) -> Export:
    usual = [
        {role: f"{role}{ending}.onnx" for role in ("encoder", "decoder")} | _graphs(query.names or ())
        for ending in ("", "_model")
    ]
    _, files = await replace(query, precision=None).choose({"int8": [], "fp32": usual})
    config = await read_json(query.folder, "config.json")
    manifest = await query.describe(config, has_encoder=True)
    if config is None and not query.options.get("max_prompt_tokens"):
        manifest = replace(manifest, max_prompt_tokens=_MAX_PROMPT_TOKENS)
    stages = [
        Stage("encoder", files["encoder"], "once", {}, {}),
        Stage("decoder", files["decoder"], "always", {}, {}),
    ]
    return Export(manifest, stages, partial(_wire, _PORTS | dict(query.options.get("ports") or {})))


def _wire(ports: Mapping[str, str], stages: Sequence[Stage], sessions: Mapping[str, Session]) -> Variant:
    def named(**values: str) -> dict[str, str]:
        return {ports[role]: value for role, value in values.items() if role in ports}

    encoder, decoder = ((stage, sessions[stage.name]) for stage in stages)
    source = named(encoder_input_ids="source_ids", encoder_attention_mask="source_mask")
    step = named(
        decoder_input_ids="token_ids",
        decoder_attention_mask="source_mask",
        decoder_encoder_hidden_states=STATES_IN,
    )
    stages = (
        wired(*encoder, source, named(encoder_output=STATES_OUT)),
        wired(*decoder, step, named(decoder_output="logits", decoder_hidden_states="hidden")),
    )
    return Variant(stages, (ENCODER_STATES,), "none")


LAYOUT = Layout(
    lambda names: len(set(_graphs(names).values())) == 2,
    _read,
    ("encoder", "decoder", "tokenizer"),
    (*_PORTS, _HIDDEN),
)
