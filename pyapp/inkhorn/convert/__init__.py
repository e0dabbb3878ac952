"""Checkpoints to ONNX graphs, without torch. CPython only."""
