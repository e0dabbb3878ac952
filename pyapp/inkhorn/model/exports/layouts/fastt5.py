"""fastT5: NAME-encoder, NAME-init-decoder and NAME-decoder, each plain or -quantized."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from inkhorn.errors import ModelError
from inkhorn.model.exports.layouts.export import Export, Layout, Query
from inkhorn.model.exports.layouts.wiring import ENCODER_STATES, STATES_IN, STATES_OUT, TIME_AXIS, wired
from inkhorn.model.manifest import CacheEntry, Stage, Variant
from inkhorn.model.records import read_json
from inkhorn.runtime.interface import Session

_ROLES = ("encoder", "init_decoder", "decoder")
_PER_LAYER = ("self.{}.key", "self.{}.value", "cross.{}.key", "cross.{}.value")


def _prefixes(names: Sequence[str]) -> list[str]:
    matches = (re.fullmatch(r"(.+)-init-decoder(-quantized)?\.onnx", name) for name in names)
    return sorted({match[1] for match in matches if match})


async def _read(query: Query) -> Export:
    found = _prefixes(query.names or ())
    name = query.options.get("name") or (found[0] if len(found) == 1 else None)
    if name is None and not query.files.keys() >= set(_ROLES):
        raise ModelError(
            f"Say which fastT5 model in {query.folder.location} to load, as in name='t5-small' for "
            f"t5-small-encoder.onnx.{' There are: ' + ', '.join(found) + '.' if found else ''}"
        )
    plain, quantized = (
        {role: f"{name}-{role.replace('_', '-')}{suffix}.onnx" for role in _ROLES}
        for suffix in ("", "-quantized")
    )
    precision, files = await query.choose({"int8": [quantized], "fp32": [plain]})
    manifest = await query.describe(await read_json(query.folder, "config.json"), has_encoder=True)
    stages = [
        Stage("encoder", files["encoder"], "once", {}, {}),
        Stage("init_decoder", files["init_decoder"], "first", {}, {}),
        Stage("decoder", files["decoder"], "later", {}, {}),
    ]
    return Export(replace(manifest, name=name or manifest.name), stages, _wire, precision)


def _wire(stages: Sequence[Stage], sessions: Mapping[str, Session]) -> Variant:
    encoder, first, later = ((stage, sessions[stage.name]) for stage in stages)
    # The caches go by their places: their names and axis labels mislead.
    first_outputs, later_outputs = ([n for n in s.outputs if n != "logits"] for _, s in (first, later))
    names = [_PER_LAYER[at % 4].format(at // 4) for at in range(len(first_outputs))]
    caches = [CacheEntry(name, "self" if name.startswith("self") else "cross", TIME_AXIS) for name in names]
    presents = [f"present.{name}" for name in names]
    tokens = {"input_ids": "token_ids", "encoder_attention_mask": "source_mask"}
    pasts = {f"pkv_{at}": f"past.{name}" for at, name in enumerate(names)}
    states, logits = {"encoder_hidden_states": STATES_IN}, {"logits": "logits"}
    return Variant(
        (
            wired(
                *encoder,
                {"input_ids": "source_ids", "attention_mask": "source_mask"},
                {"hidden_states": STATES_OUT},
            ),
            wired(*first, tokens | states, logits | dict(zip(first_outputs, presents, strict=True))),
            wired(*later, tokens | pasts, logits | dict(zip(later_outputs, presents, strict=False)), states),
        ),
        (ENCODER_STATES, *caches),
        "growing",
        widths={"first": 1, "later": 1},
    )


LAYOUT = Layout(lambda names: bool(_prefixes(names)), _read, (*_ROLES, "tokenizer"))
