"""Checks of the tokenizers that run unchanged in CPython and in the browser. `files` is name -> bytes."""

import json
import random

from inkhorn.decoding.grammar.vocabulary import Vocabulary
from inkhorn.errors import ModelError
from inkhorn.model.tokenizer_spec import describe_tokenizer
from inkhorn.runtime.tokenizers import open_tokenizer


class MemoryFolder:
    location = "memory"

    def __init__(self, files):
        self.files = files

    async def read(self, name):
        return self.files.get(name)

    async def has(self, name):
        return name in self.files


class MemoryFile:
    def __init__(self, name, data):
        self.name, self.data = name, data

    async def read(self):
        return self.data


async def describe(files):
    return await describe_tokenizer(MemoryFolder(files), json.loads(files["config.json"])["model_type"])


async def open_from(files, spec=None):
    spec = spec or (await describe(files)).spec
    by_role = {role: MemoryFile(name, files[name]) for role, name in spec.files.items()}
    return await open_tokenizer(spec.kind, by_role, spec.settings)


def differences(tokenizer, texts, expected):
    """The texts whose ids, or whose ids' text, are not transformers'."""
    return [
        text
        for text, ids, target, decoded in zip(
            texts, expected["ids"], expected["targets"], expected["decoded"], strict=True
        )
        if tokenizer.encode(text) != ids
        or tokenizer.decode(ids) != decoded
        or (target is not None and tokenizer.encode_target(text) != target)
    ]


def check_odd_input(tokenizer, special_ids):
    """`special_ids` is the text of special tokens -> their ids."""
    encode, decode = tokenizer.encode, tokenizer.decode
    assert encode("left \ud83d right\udbfe", plain=True) == encode("left \ufffd right\ufffd")
    assert encode("left \ud83d right") == encode("left \ufffd right")
    assert encode("\ud83d\ude00") == encode("😀")

    hello = tokenizer.encode_target("Hello there")
    assert decode(
        [hello[0], 32_127 if 32_099 in special_ids.values() else 60_000, -1, 2**40, *hello[1:]]
    ) == ("Hello there")

    pieces = Vocabulary(tokenizer, len(tokenizer.vocabulary())).pieces
    ids = tokenizer.encode_target("Größe: 5 €, [a]")
    assert b"".join(pieces[token] for token in ids).decode().lstrip() == decode(ids)
    assert not any(pieces[token] for token in special_ids.values() if token < len(pieces))

    forbidden = set(special_ids.values()) - {tokenizer.unknown_id}
    atoms = [
        *special_ids,
        *(token[:3] for token in special_ids),
        *(token[3:] for token in special_ids),
        " ",
        "a",
    ]
    generator = random.Random(1)
    for _ in range(100):
        left, right = ("".join(generator.choices(atoms, k=3)) for _ in range(2))
        plain = encode(left + right, add_special_tokens=False, plain=True)
        assert not forbidden & set(plain), left + right
        escaped = tokenizer.escape(left) + tokenizer.escape(right)
        assert encode(escaped, add_special_tokens=False) == plain, left + right


async def check_damage(files):
    """Each damaged file is refused by name, and the library still works afterwards."""
    spec = (await describe(files)).spec
    for name in spec.files.values():
        data = files[name]
        damaged = [b"", b"<!doctype html><title>Not found</title>", data[: len(data) // 2], b"[]"]
        if not name.endswith(".json"):
            damaged.append(data[: 2 + data[1]] + _whole_pieces(data[2 + data[1] :], 500))
        elif spec.kind == "json":
            damaged.append(json.dumps(json.loads(data) | {"decoder": {"type": "Unheard"}}).encode())
        for bad in damaged:
            message = "It was accepted."
            try:
                await open_from(files | {name: bad}, spec)
            except ModelError as error:
                message = str(error)
            assert f"{name} is damaged" in message, (name, bad[:40], message)
    tokenizer = await open_from(files, spec)
    assert tokenizer.decode(tokenizer.encode("Still here.")) == "Still here."
    tokenizer.close()


def _whole_pieces(data, count):
    end = 0
    for _ in range(count):
        end += 2 + data[end + 1]  # a tag, a length, and the piece
    return data[:end]
