"""Optimum and transformers.js: with an encoder or without, and with one decoder or a pair."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from inkhorn.errors import ModelError
from inkhorn.model.exports.layouts.export import Export, Layout, Query
from inkhorn.model.exports.layouts.wiring import (
    ENCODER_STATES,
    STATES_IN,
    STATES_OUT,
    TIME_AXIS,
    cache_shape,
    wired,
)
from inkhorn.model.manifest import CacheEntry, Phase, Precision, Stage, Variant
from inkhorn.model.records import Json, read_json
from inkhorn.runtime.interface import Session

_SUFFIXES: dict[Precision, tuple[str, ...]] = {"int8": ("_quantized", "_int8", "_uint8"), "fp32": ("",)}
# The best first. The last has no cache.
_DECODERS = (
    {"decoder": "decoder_model_merged"},
    {"decoder": "decoder_model", "decoder_with_past": "decoder_with_past_model"},
    {"decoder": "decoder_model"},
)
_GRAPH = re.compile(r"(onnx/)?(decoder_model|decoder_with_past_model|model)(_\w+)?\.onnx")
_PAST, _PRESENT = "past_key_values.", "present."
_STEP_INPUTS = {
    "attention_mask": "token_mask",
    "decoder_attention_mask": "token_mask",
    "position_ids": "positions",
    "cache_position": "cache_positions",
    "num_logits_to_keep": "logits_to_keep",
    "use_cache_branch": "has_past",
}
_SOURCE_INPUTS = {"encoder_attention_mask": "source_mask", "encoder_hidden_states": STATES_IN}


async def _read(query: Query) -> Export:
    config = await read_json(query.folder, "config.json")
    if config is None:
        raise ModelError(
            f"{query.folder.location} has no config.json. Load the folder that holds it, not its onnx/."
        )
    # A config leaves out what is its class's default, so the files tell too.
    has_encoder = bool(config.get("is_encoder_decoder") or "encoder" in query.files) or any(
        re.match("(onnx/)?encoder_model", name) for name in query.names or ()
    )
    stems = [{"encoder": "encoder_model", **decoder} for decoder in _DECODERS]
    candidates = {
        precision: [
            {role: f"{place}{stem}{suffix}.onnx" for role, stem in by_role.items()}
            for by_role in (stems if has_encoder else ({"decoder": "model"}, *_DECODERS))
            for place in ("onnx/", "")
            for suffix in suffixes
        ]
        for precision, suffixes in _SUFFIXES.items()
    }
    precision, files = await query.choose(candidates)
    split = "decoder_with_past" in files
    stages = [Stage("encoder", files["encoder"], "once", {}, {})] if has_encoder else []
    stages.append(Stage("decoder", files["decoder"], "first" if split else "always", {}, {}))
    if split:
        stages.append(Stage("decoder_with_past", files["decoder_with_past"], "later", {}, {}))
    manifest = await query.describe(config, has_encoder=has_encoder)
    return Export(manifest, stages, partial(_wire, config), precision)


def _wire(config: Json, stages: Sequence[Stage], sessions: Mapping[str, Session]) -> Variant:
    has_encoder, last = stages[0].when == "once", sessions[stages[-1].name]
    heads = config.get("num_key_value_heads") or config.get("num_attention_heads") or config.get("num_heads")
    head_size = config.get("head_dim") or config.get("d_kv")
    caches = [
        CacheEntry(
            port.removeprefix(_PAST),
            "cross" if ".encoder." in port else "self",
            TIME_AXIS,
            cache_shape(last.inputs[port], heads, head_size),
        )
        for port in last.inputs
        if port.startswith(_PAST)
    ]
    optional = _STEP_INPUTS | (_SOURCE_INPUTS if has_encoder else {})
    optional |= {_PAST + entry.name: f"past.{entry.name}" for entry in caches}
    connected = []
    for stage in stages:
        session = sessions[stage.name]
        if stage.when == "once":
            source = {"input_ids": "source_ids", "attention_mask": "source_mask"}
            connected.append(wired(stage, session, source, {"last_hidden_state": STATES_OUT}))
            continue
        made = [entry.name for entry in caches if entry.kind == "self" or stage.when != "later"]
        outputs = {"logits": "logits"} | {_PRESENT + name: f"present.{name}" for name in made}
        if "last_hidden_state" in session.outputs:
            outputs["last_hidden_state"] = "hidden"
        connected.append(wired(stage, session, {"input_ids": "token_ids"}, outputs, optional))
    # A graph for later steps alone was traced with one token, and its causal mask may hold for no more.
    one_token = bool(caches) and (stages[-1].when == "later" or "use_cache_branch" in last.inputs)
    widths: dict[Phase, int] = {"later": 1} if one_token else {}
    kept = (ENCODER_STATES, *caches) if has_encoder else tuple(caches)
    return Variant(tuple(connected), kept, "growing" if caches else "none", widths)


def _recognises(names: Sequence[str]) -> bool:
    return "config.json" in names and any(map(_GRAPH.fullmatch, names))


LAYOUT = Layout(_recognises, _read, ("encoder", "decoder", "decoder_with_past", "tokenizer"))
