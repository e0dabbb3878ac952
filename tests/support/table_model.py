"""A tiny language model whose logits are a function of the tokens read, for driving decoding."""

import asyncio
import zlib
from types import SimpleNamespace

import numpy as np

from inkhorn.api import Model
from inkhorn.decoding.scores import log_sum_exp
from inkhorn.model.interface import Traits

PAD, END = 0, 1
PIECES = [b"", b"", b" the", b" cat", b" sat", b" c", b"at", b"s", b".", b" ", b"\xf0\x9f", b"\x98", b"\x80"]
VOCAB = len(PIECES)
STRATEGIES = {
    "greedy search": {},
    "sampling": {"do_sample": True, "top_p": 0.9, "seed": 1, "num_return_sequences": 2},
    "beam search": {"num_beams": 3, "num_return_sequences": 2},
    "beam sampling": {"num_beams": 3, "do_sample": True, "top_k": 4, "seed": 1},
    "diverse beam search": {"num_beams": 4, "num_beam_groups": 2, "diversity_penalty": 1.0},
    "constrained beam search": {"num_beams": 3, "force_words_ids": [[4, 8]]},
    "contrastive search": {"penalty_alpha": 0.5, "top_k": 3},
}


class PieceTokenizer:
    """Byte-level pieces, and like SentencePiece it drops the spaces at the start of a text."""

    unknown_id = None

    def __init__(self, pieces):
        self.pieces = pieces
        self.decoded_tokens = 0

    def encode(self, text, *, add_special_tokens=True, plain=False):
        return self.encode_target(text) + [END] * add_special_tokens

    def encode_target(self, text):
        rest, ids = (" " + text.lstrip()).encode(), []
        while rest:
            fits = [token for token, piece in enumerate(self.pieces) if piece and rest.startswith(piece)]
            token = max(fits, key=lambda token: len(self.pieces[token]), default=None)
            ids += [] if token is None else [token]
            rest = rest[1 if token is None else len(self.pieces[token]) :]
        return ids

    def vocabulary(self):
        return ["".join(f"<0x{byte:02X}>" for byte in piece) for piece in self.pieces]

    def decode(self, ids):
        self.decoded_tokens += len(ids)
        return b"".join(self.pieces[token] for token in ids).decode(errors="replace").lstrip(" ")


class TableCache:
    def __init__(self, rows, prefix_hidden):
        self.rows = rows  # (prompt, tokens read)
        self.prefix_hidden = prefix_hidden

    def select(self, rows):
        assert len(rows) > 0
        self.rows = [self.rows[row] for row in rows]

    def join(self, other):
        self.rows, other.rows = self.rows + other.rows, None

    def cut(self, count):
        assert all(count <= len(read) for _, read in self.rows)
        self.rows = [(prompt, read[: len(read) - count]) for prompt, read in self.rows]


class TableModel:
    """`table(prompt, written)` gives the logits. `calls` records (method, rows, tokens per row)."""

    def __init__(self, table, traits):
        self.table = table
        self.traits = traits
        self.calls = []
        self.freed = 0

    async def start(self, prompts, *, window=None, hidden=False, slot=None, on_prefill=None):
        assert not self.freed
        self.calls.append(("start", len(prompts), max(map(len, prompts))))
        cache = TableCache(
            [(tuple(prompt), ()) for prompt in prompts], [np.zeros((0, 4), "f")] * len(prompts)
        )
        if slot is not None:
            slot.cache = cache
        return cache

    def step(self, cache, tokens, outputs, *, last=1):
        logits = self._read("step" if "logits" in outputs else "pick", cache, tokens, last)
        norms = log_sum_exp(logits)
        found = {"logits": logits, "log_norms": norms}
        found |= {"best_ids": logits.argmax(-1), "best_logprobs": logits.max(-1) - norms}
        if "hidden" in outputs:
            found["hidden"] = np.array([[_noise(read[-1:], 4)] for _, read in cache.rows])
        return {name: found[name] for name in outputs}

    async def yield_to_loop(self):
        await asyncio.sleep(0)

    def free(self):
        self.freed += 1

    def _read(self, method, cache, tokens, last):
        assert not self.freed
        assert tokens.dtype == np.int64
        assert len(tokens) == 1 or tokens.shape[1] == 1
        self.calls.append((method, *tokens.shape))
        cache.rows = [
            (prompt, (*read, *new)) for (prompt, read), new in zip(cache.rows, tokens.tolist(), strict=True)
        ]
        return np.array(
            [
                [self.table(prompt, read[1 : end + 1]) for end in range(len(read) - last, len(read))]
                for prompt, read in cache.rows
            ],
            np.float32,
        )


def log_softmax(logits):
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


def _noise(key, size):
    return np.random.default_rng(zlib.crc32(repr(key).encode())).standard_normal(size, np.float32)


def random_table(seed, size=VOCAB):
    return lambda prompt, written: 2 * _noise((seed, prompt, written), size)


def scripted(script, size=VOCAB):
    """A table that wants to write `script(prompt)`, or the fixed `script`, and then the end token."""

    def table(prompt, written):
        wanted = [*(script(prompt) if callable(script) else script), END]
        logits = -np.arange(size, dtype=np.float32) / size
        logits[wanted[min(len(written), len(wanted) - 1)]] = 8
        return logits

    return table


def table_model(table, *, pieces=PIECES, tokenizer=None, generation=None, **traits):
    """An `inkhorn.Model` over the table, and the `TableModel` inside it."""
    defaults = {
        "vocab_size": len(pieces),
        "decoder_start_id": PAD,
        "max_prompt_tokens": 32,
        "max_positions": 41,
    }
    inner = TableModel(table, Traits(**defaults | traits))
    manifest = SimpleNamespace(
        name="table", pad_id=PAD, generation={"eos_token_id": END, **(generation or {})}
    )
    opened = SimpleNamespace(
        manifest=manifest,
        precision="fp32",
        size=0,
        plan=None,
        tokenizer=tokenizer or PieceTokenizer(pieces),
        language_model=inner,
        close=inner.free,
    )
    return Model(opened), inner
