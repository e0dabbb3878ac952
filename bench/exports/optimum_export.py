"""A checkpoint as transformers.js wants it. Runs in the exporters' environment.

python optimum_export.py MODEL OUT

The steps and settings are those of transformers.js's own conversion: Optimum's export, onnxslim, and ONNX
Runtime's dynamic quantisation. Besides signed weights ("q8") it offers unsigned ones, which may be faster.
"""

import sys
from pathlib import Path

import onnx
import onnxslim
from onnxruntime.quantization import QuantizationMode, QuantType
from onnxruntime.quantization.onnx_quantizer import ONNXQuantizer
from onnxruntime.quantization.registry import IntegerOpsRegistry
from optimum.exporters.onnx import main_export
from transformers import AutoConfig, AutoTokenizer

USED = {"encoder_model", "decoder_model_merged", "model"}
WEIGHT_TYPES = {"quantized": QuantType.QInt8, "uint8": QuantType.QUInt8}


def quantize(source, target, weight_type, *, per_channel):
    quantizer = ONNXQuantizer(
        onnx.load(source),
        per_channel=per_channel,
        reduce_range=per_channel,
        mode=QuantizationMode.IntegerOps,
        static=False,
        weight_qType=weight_type,
        activation_qType=QuantType.QUInt8,
        tensors_range=None,
        nodes_to_quantize=[],
        nodes_to_exclude=[],
        op_types_to_quantize=list(IntegerOpsRegistry),
        extra_options={"EnableSubgraph": True, "MatMulConstBOnly": True},
    )
    onnx.save(quantizer.quantize_model(), target)


def export(model, out):
    has_encoder = AutoConfig.from_pretrained(model).is_encoder_decoder
    task = "text2text-generation-with-past" if has_encoder else "text-generation-with-past"
    main_export(model, out, task=task, do_validation=False)
    # transformers.js reads the chat template only from tokenizer_config.json.
    AutoTokenizer.from_pretrained(model).save_pretrained(out, save_jinja_files=False)
    (out / "onnx").mkdir()
    for graph in sorted(out.glob("*.onnx")):
        if graph.stem in USED:
            full = out / "onnx" / graph.name
            onnx.save(onnxslim.slim(str(graph)), full)
            for suffix, weight_type in WEIGHT_TYPES.items():
                # transformers.js scales per channel, except in decoder-only models.
                quantize(full, full.with_stem(f"{graph.stem}_{suffix}"), weight_type, per_channel=has_encoder)
        graph.unlink()


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
