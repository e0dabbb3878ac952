"""transformers' generations, from tests/oracle/make_decoding_golden.py, and how ours must compare."""

import json
from pathlib import Path

import pytest

_GOLDEN = json.loads((Path(__file__).parents[1] / "oracle/golden/decoding.json").read_text(encoding="utf-8"))
PROMPTS = _GOLDEN["prompts"]
CASES = _GOLDEN["cases"]


def case_name(case):
    options = (f"{name}={value}" for name, value in case["options"].items())
    return "-".join([case["model"].split("/")[1], *options]).replace(" ", "")


def assert_same(sequences, expected):
    """`sequences` has a (token ids, score) for each returned sequence."""
    assert [ids for ids, _ in sequences] == expected["ids"]
    if expected["scores"]:
        assert [score for _, score in sequences] == pytest.approx(expected["scores"], abs=1e-3)
