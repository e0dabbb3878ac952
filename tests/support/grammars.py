"""For constrained output: a model that writes noise, and jsonschema as the judge."""

import json
import re
import zlib

import numpy as np
from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for

from inkhorn import OptionError
from tests.support.table_model import END, PieceTokenizer, table_model
from tests.support.table_model import STRATEGIES as ALL_STRATEGIES

_LONGER = '{"|":|": "|","|", "|"}|"]|},|]}|""|\\u|\\n|e9|12|00|-0|.5|null|true|false|'
_LONGER += " yes|yes|Yes| no|no|the| the|é|日本|\n\n"
PIECES = [b"", b"", *(bytes([byte]) for byte in range(256)), *_LONGER.encode().split(b"|")]
PIECES += [b'\x80"', b"a\xf0\x9f"]  # which end and start in the middle of a character
STRATEGIES = {name: options for name, options in ALL_STRATEGIES.items() if "force_words_ids" not in options}


def noisy_model(tokenizer=None, **generation):
    """Its logits are noise that leans towards punctuation, so that strings end and structures open."""
    tokenizer = tokenizer or PieceTokenizer(PIECES)
    names = (
        PIECES if isinstance(tokenizer, PieceTokenizer) else [one.encode() for one in tokenizer.vocabulary()]
    )
    size = len(names)
    leaning = np.array([np.log(size) / 4 * any(mark in name for mark in b'",[{') for name in names], "f")
    noise = np.random.default_rng(0).standard_normal(4 * size, np.float32)

    def table(prompt, written):
        start = zlib.crc32(repr((prompt, len(written), written[-4:])).encode()) % (3 * size)
        return noise[start : start + size] + leaning

    generation = {"eos_token_id": END} | generation
    return table_model(
        table, tokenizer=tokenizer, vocab_size=size, generation=generation, max_positions=4000
    )[0]


def wishful_model():
    """A model, and a function that sets its wish. It likes the longest token that goes on with the wish."""
    wishes = []

    def table(prompt, written):
        rest = wishes[-1].encode()[sum(len(PIECES[token]) for token in written) :]
        logits = np.array([4 + len(one) if one and rest.startswith(one) else 0 for one in PIECES], "f")
        logits[END] = -1 if rest else 9
        return 3 * logits

    return table_model(table, pieces=PIECES, max_positions=1000)[0], wishes.append


async def least_room(model, **constraint):
    """The lowest max_new_tokens that is accepted."""
    try:
        await model.stream("x", max_new_tokens=1, **constraint).aclose()
    except OptionError as error:
        if needed := re.search(r"shortest answer takes ([\d,]+)", str(error)):
            return int(needed[1].replace(",", ""))
        raise
    return 1


def schema_errors(schema, text):
    def refuse(word):
        raise ValueError(word)

    def unique(pairs):
        return dict(pairs) if len(dict(pairs)) == len(pairs) else refuse("a name is there twice")

    try:
        value = json.loads(text, parse_constant=refuse, object_pairs_hook=unique)
    except ValueError as error:
        return [f"not JSON: {error}"]
    validator = validator_for(schema)(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
    return [error.message for error in validator.iter_errors(value)]
