"""A transformer as data: its sizes, its switches, and a checkpoint's names for its tensors."""

from typing import Literal, NamedTuple

from inkhorn.convert.layers import Heads
from inkhorn.convert.positions import Positions
from inkhorn.model.interface import Floats


class Sublayer(NamedTuple):
    """Names within a layer, less `.weight` and `.bias`."""

    norm: str
    # Query, key, value and output, of which the first three may be one; or up, down and any gate.
    projections: list[str]
    biased: bool = False
    unbiased_output: bool = False
    head_norms: tuple[str, ...] = ()  # RMS norms of each head's query and key


class Stack(NamedTuple):
    """An encoder or a decoder."""

    embeddings: list[str]  # its own name, then those that it may be tied to: the first that is stored counts
    vocab: int
    positions: Positions
    layer_count: int
    layer: str  # how a layer's names start, with {} for its number
    heads: Heads
    inner: int  # the width inside a feed-forward block
    self_attention: Sublayer
    feed_forward: Sublayer
    cross_attention: Sublayer | None = None
    embedding_norm: str | None = None
    final_norm: str | None = None


class TransformerSpec(NamedTuple):
    width: int
    encoder: Stack | None
    decoder: Stack
    head: list[str]  # the output table's names, as in `Stack.embeddings`
    activation: str
    norm: Literal["rms", "layer"]
    epsilon: float
    pre_norm: bool = True  # otherwise a norm follows each residual sum
    transposed: bool = False  # the layers' weights are stored as [inputs, outputs]
    embedding_scale: float = 1.0
    head_scale: float = 1.0
    head_bias: Floats | None = None  # [1, vocab]
