"""onnxruntime-genai: genai_config.json names the graphs, and their inputs and outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from inkhorn.errors import ModelError
from inkhorn.model.checking import EMPTY
from inkhorn.model.exports.layouts.export import Export, Layout, Query
from inkhorn.model.exports.layouts.wiring import TIME_AXIS, cache_shape
from inkhorn.model.manifest import CacheEntry, Phase, Stage, Variant
from inkhorn.model.records import Json, blaming_form, read_json, read_record
from inkhorn.runtime.interface import Session, SessionSettings

_CONFIG = "genai_config.json"
# The config's key -> the name that it stands for by default, and our value.
_INPUTS = {
    "input_ids": ("input_ids", "token_ids"),
    "attention_mask": ("attention_mask", "token_mask"),
    "position_ids": ("position_ids", "positions"),
    "past_sequence_length": ("past_seq_len", "last_positions"),
    "total_sequence_length": ("total_seq_len", "total_length"),
    "inputs_embeds": ("inputs_embeds", "embeddings"),
    "image_features": ("image_features", f"{EMPTY}images"),
    "audio_features": ("audio_features", f"{EMPTY}audio"),
}
_OUTPUTS = {"logits": ("logits", "logits"), "inputs_embeds": ("inputs_embeds", "embeddings")}
_WHEN: dict[tuple[bool, bool], Literal["always", "first", "later"]] = {
    (True, True): "always",
    (True, False): "first",
    (False, True): "later",
}
_ALWAYS_USED = ("num_beams", "do_sample", "min_length", "repetition_penalty", "no_repeat_ngram_size")


async def _read(query: Query) -> Export:
    config = await read_json(query.folder, _CONFIG)
    if config is None:
        raise ModelError(f"{query.folder.location} has no {_CONFIG}.")
    complaint = f"{_CONFIG} in {query.folder.location} does not have the form that onnxruntime-genai reads"
    with blaming_form(complaint):
        model = config["model"]
        if model.get("encoder") or model.get("encoder_decoder_init"):
            raise ModelError(f"{_CONFIG} describes an encoder-decoder. Only its decoder-only models can run.")
        parts = _parts(model)
        stages = [_stage(name, part, model["decoder"]) for name, part in parts.items()]
        as_transformers = _search(config.get("search", {})) | {
            "model_type": model["type"],
            "max_position_embeddings": model["context_length"],
            **{key: model[key] for key in ("eos_token_id", "pad_token_id", "vocab_size") if key in model},
        }
    manifest = await query.describe(as_transformers, has_encoder=False)
    return Export(manifest, stages, _Wiring(complaint, model["decoder"], parts).wire)


def _parts(model: Json) -> dict[str, Json]:
    decoder = model["decoder"]
    parts = {"embedding": model["embedding"]} if model.get("embedding", {}).get("filename") else {}
    for entry in decoder.get("pipeline") or [{"decoder": decoder}]:
        for name, part in entry.items():
            parts[f"decoder.{name}" if name in parts else name] = part
    return parts


def _stage(name: str, part: Json, decoder: Json) -> Stage:
    options = part.get("session_options") or decoder.get("session_options") or {}
    threads = {"threads": "intra_op_num_threads", "inter_op_threads": "inter_op_num_threads"}
    settings = read_record(SessionSettings, {ours: options.get(its) or None for ours, its in threads.items()})
    when = _WHEN[part.get("run_on_prompt", True), part.get("run_on_token_gen", True)]
    return Stage(name, read_record(str, part["filename"]), when, {}, {}, settings=settings)


def _search(search: Json) -> Json:
    """The builder writes every option. Those of a strategy that is off are its defaults, not the model's."""
    used = list(_ALWAYS_USED)
    if search.get("do_sample"):
        used += ["temperature", "top_k", "top_p"]
    if search.get("num_beams", 1) > 1:
        used += ["length_penalty", "early_stopping"]
    return {key: search[key] for key in used if key in search}


@dataclass(frozen=True)
class _Wiring:
    complaint: str
    decoder: Json
    parts: Mapping[str, Json]

    def wire(self, stages: Sequence[Stage], sessions: Mapping[str, Session]) -> Variant:
        with blaming_form(self.complaint):
            pasts = self._cache_ports("inputs", "past", "past_key_values")
            presents = self._cache_ports("outputs", "present", "present")
            connected = tuple(self._connect(stage, sessions[stage.name], pasts, presents) for stage in stages)
            ports = {name: port for session in sessions.values() for name, port in session.inputs.items()}
            sizes = self.decoder.get("num_key_value_heads"), self.decoder.get("head_size")
            caches = tuple(
                CacheEntry(value.removeprefix("past."), "self", TIME_AXIS, cache_shape(ports[name], *sizes))
                for name, value in pasts.items()
                if name in ports
            )
            variant = Variant(connected, caches, "growing" if caches else "none")
            window = self.decoder.get("sliding_window") or {}
            widths = _widths(variant, sessions, window)
            return replace(variant, widths=widths, cache_padding=read_record(int, window.get("pad_value", 0)))

    def _cache_ports(self, side: str, role: str, usual: str) -> dict[str, str]:
        named = self.decoder.get(side, {})
        return {
            named.get(f"{role}_{part}_names", f"{usual}.%d.{part}") % layer: f"{role}.{layer}.{part}"
            for layer in range(min(self.decoder["num_hidden_layers"], 1000))
            for part in ("key", "value")
        }

    def _connect(
        self, stage: Stage, session: Session, pasts: Mapping[str, str], presents: Mapping[str, str]
    ) -> Stage:
        """A name that means nothing to us connects the stages of a pipeline."""
        part = self.parts[stage.name]
        named = part if isinstance(part.get("inputs"), dict) else self.decoder
        inputs = _values(_INPUTS, named.get("inputs", {})) | dict(pasts)
        outputs = _values(_OUTPUTS, named.get("outputs", {})) | dict(presents)
        hidden = self.decoder.get("outputs", {}).get("hidden_states", "hidden_states")
        if any(outputs.get(port) == "logits" for port in session.outputs):
            outputs[hidden] = "hidden"
        listed = part["outputs"] if isinstance(part.get("outputs"), list) else list(session.outputs)
        forwarded = part.get("output_names_forwarder", {})
        gives = {port: forwarded.get(port, port) for port in listed}
        return replace(
            stage,
            inputs={port: inputs.get(port, f"link.{port}") for port in session.inputs},
            outputs={
                port: outputs.get(name) or inputs.get(name, f"link.{name}") for port, name in gives.items()
            },
        )


def _values(table: Mapping[str, tuple[str, str]], named: Json) -> dict[str, str]:
    return {named.get(key, usual): value for key, (usual, value) in table.items()}


def _widths(variant: Variant, sessions: Mapping[str, Session], window: Json) -> dict[Phase, int]:
    """Without `slide_inputs`, a sliding window is the attention's own, and the graph applies it."""
    widths: dict[Phase, int] = {}
    if window and window.get("slide_inputs", True):
        widths = {"first": read_record(int, window["window_size"]), "later": 1}
    phases: tuple[Phase, ...] = ("first", "later")
    for phase in phases:
        for stage in variant.stages_of(phase):
            for name, value in stage.inputs.items():
                port = sessions[stage.name].inputs[name]
                per_token = value in ("token_ids", "positions") or len(port.shape or ()) == 3
                if per_token and not value.startswith(EMPTY) and (fixed := port.size(1)):
                    widths[phase] = fixed
    return widths


LAYOUT = Layout(lambda names: _CONFIG in names, _read, ("tokenizer",))
