"""The ways in which a transformer knows a token's position."""

from typing import NamedTuple

import numpy as np

from inkhorn.convert.checkpoint import Config
from inkhorn.convert.layers import Heads, Layers
from inkhorn.convert.nodes import Value
from inkhorn.errors import ModelError
from inkhorn.model.config import context_length
from inkhorn.model.interface import Floats, Ints


class Absolute(NamedTuple):
    table: Floats  # [positions, width]: added to the embeddings


class Rotary(NamedTuple):
    angles: Floats  # [positions, half a padded head]: by which a decoder's queries and keys turn


class Relative(NamedTuple):
    by_offset: Floats  # [2 * reach + 1, heads]: added to the scores, by the key's position minus the query's

    def bias(self, layers: Layers) -> Value:
        """[rows, heads, new, length]"""
        g, reach = layers.graph, len(self.by_offset) // 2
        queries, keys = layers.query_and_key_positions()
        offsets = g("Sub", g("Add", keys, np.int64(reach)), g("Unsqueeze", queries, [2]))
        places = g("Clip", offsets, np.int64(0), np.int64(2 * reach))
        return g("Transpose", g("Gather", self.by_offset, places), perm=[0, 3, 1, 2])


Positions = Absolute | Rotary | Relative


def position_buckets(offsets: Ints, buckets: int, max_distance: int, *, both_ways: bool) -> Ints:
    """Near offsets (key minus query) have a bucket each; far ones share buckets on a log scale."""
    if both_ways:
        buckets //= 2
    distances = np.abs(offsets) if both_ways else np.maximum(-offsets, 0)
    exact = buckets // 2
    share = np.log(np.maximum(distances, exact) / exact) / np.log(max_distance / exact)
    far = np.minimum(exact + (share * (buckets - exact) + 1e-9).astype(np.int64), buckets - 1)
    found: Ints = np.where(distances < exact, distances, far) + (both_ways & (offsets > 0)) * buckets
    return found


def sinusoids(count: int, width: int) -> Floats:
    """Marian puts all sines before all cosines."""
    angles = np.arange(count)[:, None] / 10000 ** (2 * (np.arange(width) // 2) / width)
    return np.hstack([np.sin(angles[:, 0::2]), np.cos(angles[:, 1::2])]).astype(np.float32)


def rotary_angles(config: Config, heads: Heads) -> Floats:
    field = "rope_scaling" if config.get("rope_scaling", None) else "rope_parameters"
    nested = config.get(field, {})
    if not isinstance(nested, dict) or any(isinstance(each, dict) for each in nested.values()):
        raise ModelError(f"config.json has {field}={nested!r:.60}; expected one JSON object for all layers.")
    if heads.size % 2:
        raise ModelError(
            f"config.json implies heads of size {heads.size}; rotary positions need an even one."
        )
    rope = Config(config.fields | nested)  # transformers 5 keeps inside the field what 4 kept beside it
    rope.choice("rope_interleaved", [False], False)
    rope.choice("partial_rotary_factor", [1], 1)
    speeds = rope.number("rope_theta", 10000.0) ** -(np.arange(0, heads.size, 2) / heads.size)
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind == "linear":
        speeds = speeds / rope.number("factor")
    elif kind == "llama3":
        turns = speeds * rope.count("original_max_position_embeddings") / (2 * np.pi)
        low, high = rope.number("low_freq_factor"), rope.number("high_freq_factor")
        unscaled_share = np.clip((turns - low) / (high - low), 0, 1)
        speeds = speeds * (unscaled_share + (1 - unscaled_share) / rope.number("factor"))
    elif kind != "default":
        raise ModelError(
            f"config.json has {field} of type {kind!r}, which is not supported. "
            "Supported: 'default', 'linear', 'llama3'."
        )
    padded = np.pad(speeds, (0, (heads.padded_size - heads.size) // 2)).astype(np.float32)
    return np.outer(np.arange(context_length(config.fields), dtype=np.float32), padded)
