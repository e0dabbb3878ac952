"""The exported folders that the tests read, and the run of each in CPython and in a browser."""

import hashlib
import json
import shutil
import subprocess
from functools import cache
from typing import NamedTuple

from filelock import FileLock

from tests.exports.environment import BUILD, HERE, exporter_python

NEW_TOKENS = 16
RENAMED = {
    "files": {"encoder": "reader.onnx", "decoder": "writer.onnx", "tokenizer": "pieces.spm"},
    "ports": {
        "encoder_input_ids": "words",
        "encoder_attention_mask": "wanted",
        "encoder_output": "meaning",
        "decoder_input_ids": "written",
        "decoder_attention_mask": "visible",
        "decoder_encoder_hidden_states": "context",
        "decoder_output": "scores",
    },
}


class Export(NamedTuple):
    checkpoint: str
    over_http: dict  # what `load` must be told where it cannot list the folder
    on_disk: bool = False  # whether it must be told on disk too


OPTIMUM, GENAI = {"layout": "optimum"}, {"layout": "genai"}
EXPORTS = {
    "fastt5": Export("t5", {"layout": "fastt5", "name": "t5"}),
    "optimum-split": Export("t5", OPTIMUM),
    "optimum-merged": Export("t5", OPTIMUM),
    "optimum-bart": Export("bart", OPTIMUM),
    "optimum-decoder": Export("llama", OPTIMUM),
    "optimum-uncached": Export("llama", OPTIMUM),
    "vespa": Export("t5", {"layout": "vespa"}),
    "vespa-renamed": Export("t5", {"layout": "vespa", **RENAMED}, on_disk=True),
    **{
        f"genai{kind}": Export("llama", GENAI)
        for kind in ("", "-embedding", "-window", "-pipeline", "-sliding")
    },
}


@cache
def exported():
    """Made once for each version of the scripts, under build/."""
    sources = [HERE / name for name in ("requirements.txt", "make_exports.py", "genai_folders.py")]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    out = BUILD / "exports" / digest[:12]
    with FileLock(BUILD / "exports.lock"):
        if not (out / "expected.json").is_file():  # which is written last
            shutil.rmtree(out.parent, ignore_errors=True)
            subprocess.run([exporter_python(), HERE / "make_exports.py", out], check=True)
    return out


def expected(name):
    return json.loads((exported() / "expected.json").read_text())[name]


async def generate_all(model, prompts, new_tokens):
    """Runs in the browser too, so it uses no other name of this module."""
    found = {"prompts": prompts}
    for search, options in (("greedy", {}), ("beams", {"num_beams": 3, "num_return_sequences": 2})):
        alone = [await model.generate(prompt, max_new_tokens=new_tokens, **options) for prompt in prompts]
        together = await model.generate_batch(prompts, max_new_tokens=new_tokens, **options)
        found[search] = [[sequence.token_ids for sequence in result.sequences] for result in alone]
        assert [[one.token_ids for one in result.sequences] for result in together] == found[search]
    return found
