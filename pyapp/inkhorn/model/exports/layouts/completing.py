"""What an export's configs may leave out, but its graphs and its tokenizer know."""

from dataclasses import replace

import numpy as np

from inkhorn.model.exports.groups import Group, GroupRunner
from inkhorn.model.manifest import Manifest
from inkhorn.model.plan import StagePlan
from inkhorn.runtime.interface import Engine, Tokenizer


def complete(engine: Engine, manifest: Manifest, plan: StagePlan, tokenizer: Tokenizer) -> Manifest:
    declared = plan.ports_giving("later")["logits"].size(2)
    generation = manifest.generation
    if "eos_token_id" not in generation and manifest.decoder_start_id is not None:
        generation = generation | {"eos_token_id": tokenizer.encode("")[-1:]}
    vocab_size = declared or manifest.vocab_size or _width_of_logits(engine, manifest, plan)
    return replace(manifest, vocab_size=vocab_size, generation=generation)


def _width_of_logits(engine: Engine, manifest: Manifest, plan: StagePlan) -> int:
    runner, token = GroupRunner(plan, engine, manifest.pad_id), np.zeros((1, 1), np.int64)
    group = Group(token[:, :0], (0,)) if manifest.decoder_start_id is None else runner.encode([[0]])
    _, (logits,) = runner.run(group, token, 1, hidden=False)
    return int(logits.shape[-1])
