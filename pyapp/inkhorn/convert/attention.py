"""The definitions of our attention operators. web/kernel/operators/attention.js computes the same."""

from inkhorn.convert.nodes import Nodes, Value

MASKED = -1e30


def attend(
    g: Nodes,
    queries: Value,  # [rows * count, heads * size]
    by_row: Value,  # their shape as [rows, count, heads * size]
    keys: Value,  # [rows, heads, room, size]
    values: Value,
    lengths: Value,  # [rows]: how much of the room is used
    bias: Value | None,  # [rows or 1, heads, count, room]
    *,
    heads: int,
    scale: float,
) -> list[Value]:
    operands = (g("Reshape", queries, by_row), keys, values, None, lengths, bias)
    attended = g("MultiHeadAttention", *operands, num_heads=heads, scale=scale, mask_filter_value=MASKED)
    return [g("Flatten", attended, axis=2)]


def attend_in_place(
    g: Nodes,
    packed: Value,  # [rows * count, (heads + 2 * kv_heads) * size]: the new queries, keys and values
    by_row: Value,
    keys: Value,  # [rows, kv_heads, room, size]
    values: Value,
    last_places: Value,  # [rows]: where each row's last new token goes
    total_length: Value,  # the longest row's
    cosines: Value | None,  # [positions, size / 2]
    sines: Value | None,
    bias: Value | None,  # [rows, heads, count, total_length]
    *,
    heads: int,
    kv_heads: int,
    scale: float,
) -> list[Value]:
    """Causal. Gives the attended values, and the cache's keys and values with the new ones written in."""
    packed = g("Reshape", packed, by_row)
    attended, *presents = g.several(
        3,
        "GroupQueryAttention",
        *(packed, None, None, keys, values, last_places, total_length, cosines, sines, None, bias),
        num_heads=heads,
        kv_num_heads=kv_heads,
        scale=scale,
        do_rotary=int(cosines is not None),
    )
    return [g("Flatten", attended, axis=2), *presents]
