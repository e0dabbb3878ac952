"""What a model family builds with, and what it hands back."""

from dataclasses import dataclass, field

from inkhorn.convert.graph import Graph, WeightFiles
from inkhorn.convert.int8 import Int8Products
from inkhorn.convert.layers import Decoder, Encoder, Heads
from inkhorn.convert.products import Matrix, Products
from inkhorn.convert.shards import ShardWriter
from inkhorn.model.interface import Floats
from inkhorn.model.manifest import Precision, Variant


@dataclass
class Build:
    writer: ShardWriter
    precision: Precision
    _table_count: int = field(default=0, init=False)

    @property
    def _products(self) -> type[Products]:
        return Int8Products if self.precision == "int8" else Products

    def table(self, weight: Floats) -> Matrix:
        """Store an embedding table in a file of its own, which several graphs can share."""
        files = WeightFiles(self.writer, f"table{self._table_count}-{self.precision}")
        self._table_count += 1
        table = self._products.store_table(weight, files)
        files.flush()
        return table

    def encoder(self, heads: Heads) -> Encoder:
        return Encoder(self._products(Graph("encoder", self.writer, self.precision)), heads)

    def decoder(self, heads: Heads) -> Decoder:
        return Decoder(self._products(Graph("decoder", self.writer, self.precision)), heads)

    def finish(self, decoder: Decoder, encoder: Encoder | None = None) -> Variant:
        stages = [] if encoder is None else [encoder.graph.save("once")]
        caches = [] if encoder is None else encoder.caches
        return Variant((*stages, decoder.graph.save("always")), (*caches, *decoder.caches), "in_place")
