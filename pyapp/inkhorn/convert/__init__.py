"""Checkpoints to ONNX graphs, without torch. CPython only."""

from inkhorn.convert.cache import ensure_converted
from inkhorn.convert.folders import convert

__all__ = ["convert", "ensure_converted"]
