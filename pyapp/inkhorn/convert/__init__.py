"""Checkpoints to ONNX graphs, without torch. CPython only."""

from inkhorn.convert.folders import convert, ensure_converted

__all__ = ["convert", "ensure_converted"]
