import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from inkhorn import ModelError
from inkhorn.model.manifest import parse_manifest

STORED = Path(__file__).parents[2] / "oracle" / "golden" / "manifest-format-1.json"


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["vocab_size"], 10**12, "vocab_size is 1000000000000"),
        (["max_positions"], 10**9, "expected 1 to 16,384"),
        (["decoder_start_id"], 10**6, "start token"),
        (["pad_id"], True, "'pad_id' is True, expected int"),
        (["tokenizer", "settings", "extra_ids"], 10**9, "extra_ids"),
        (["variants", "fp32", "caches", 0, "shape"], [0, 10**6, 0, 10**6], "one token in the cache"),
        (["variants", "fp32", "widths"], {"later": 0}, "a step's width is 0"),
        (["variants", "fp32", "stages", 0, "settings", "threads"], 5000, "threads is 5000"),
        (["parts", "again"], ["shard"] * 20_000, "number of shards"),
        pytest.param(["name"], "x" * 5_000_000, "expected at most 4,000,000", id="huge"),
    ],
)
def test_an_absurd_manifest_is_refused_by_name(place, value, message):
    fields = json.loads(STORED.read_text())
    reduce(getitem, place[:-1], fields)[place[-1]] = value
    with pytest.raises(ModelError, match=message):
        parse_manifest(json.dumps(fields).encode())
