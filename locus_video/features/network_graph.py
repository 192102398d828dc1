"""Builds DINOv2-small as an int8 ONNX graph from its published weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from locus_video.features.network_shape import HEADS, LAYERS, PATCH, TRAINED_GRID, WIDTH
from locus_video.records import Floats

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], np.float32)
RUNTIME = "com.microsoft"
# Seven bits: with eight, ONNX Runtime's sums saturate on processors without VNNI.
WEIGHT_RANGE = 63


class _Graph:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, kind: str, *inputs: str | np.ndarray, out: str = "", **attributes: Any) -> str:
        names = [self._constant(i) if isinstance(i, np.ndarray) else i for i in inputs]
        out = out or f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [out], **attributes))
        return out

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def parameters(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def normalise(self, x: str, name: str, out: str = "") -> str:
        return self.add("LayerNormalization", x, *self.parameters(name), epsilon=1e-6, out=out)

    def linear(self, x: str, name: str, gain: str = "", out: str = "") -> str:
        weight, bias = self.parameters(name)
        if gain:
            weight, bias = weight * self.weights[gain][:, None], bias * self.weights[gain]
        step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / WEIGHT_RANGE
        levels = np.round(weight / step[:, None]).astype(np.int8).T
        return self.add("DynamicQuantizeMatMul", x, levels, step, "", bias, domain=RUNTIME, out=out)

    def embed(self) -> str:
        """Patches plus positions, after the class token; the weights scale the pixels."""
        weight, bias = self.parameters("embeddings.patch_embeddings.projection")
        bias = bias - np.einsum("ochw,c->o", weight, IMAGENET_MEAN / IMAGENET_SPREAD)
        weight = (weight.transpose(2, 3, 1, 0) / (255 * IMAGENET_SPREAD[:, None])).reshape(
            -1, WIDTH
        )
        patches = self.add("Add", self.add("MatMul", "patches", weight), bias)
        positions = self.weights["embeddings.position_embeddings"]
        # Two products resize the trained positions far sooner than the Resize operator.
        rows = self.add("MatMul", "down", positions[0, 1:].reshape(TRAINED_GRID, -1))
        rows = self.add("Reshape", rows, np.array([-1, TRAINED_GRID, WIDTH]))
        resized = self.add("MatMul", "across", rows)
        corners = self.add("Gather", self.add("Reshape", resized, np.array([-1, WIDTH])), "cells")
        placed = self.add("Add", patches, self.add("ReduceMean", corners, np.array([0])))
        first = self.weights["embeddings.cls_token"] + positions[:, :1]
        return self.add("Concat", first, placed, axis=1)

    def block(self, x: str, layer: int) -> str:
        name = f"encoder.layer.{layer}"
        h = self.normalise(x, f"{name}.norm1")
        parts = [
            self.linear(h, f"{name}.attention.attention.{part}", out=f"{part}{layer}")
            for part in ("query", "key", "value")
        ]
        h = self.add("MultiHeadAttention", *parts, domain=RUNTIME, num_heads=HEADS)
        h = self.linear(h, f"{name}.attention.output.dense", f"{name}.layer_scale1.lambda1")
        x = self.add("Add", x, h)
        h = self.linear(self.normalise(x, f"{name}.norm2"), f"{name}.mlp.fc1")
        h = self.add("FastGelu", h, domain=RUNTIME)
        return self.add("Add", x, self.linear(h, f"{name}.mlp.fc2", f"{name}.layer_scale2.lambda1"))


def build_graph(weights: Mapping[str, Floats]) -> bytes:
    """Return the serialised model.

    It takes `patches` (1, n, 588) in 8-bit levels, and the weights with which each row (`down`) and
    column (`across`) of a grid interpolates the trained one. Each patch lies midway between two
    `cells` of that grid. It gives the output tokens and the last layer's queries and keys, each
    (1, 1 + n, 384) with the class token first.
    """
    graph = _Graph(weights)
    x = graph.embed()
    for layer in range(LAYERS):
        x = graph.block(x, layer)
    outputs = graph.normalise(x, "layernorm", out="tokens"), f"query{layer}", f"key{layer}"
    declare = helper.make_tensor_value_info
    body = helper.make_graph(
        graph.nodes,
        "dinov2-small",
        [
            declare("patches", TensorProto.FLOAT, [1, "n", 3 * PATCH * PATCH]),
            declare("cells", TensorProto.INT64, [2, "n"]),
            declare("down", TensorProto.FLOAT, ["rows", TRAINED_GRID]),
            declare("across", TensorProto.FLOAT, ["columns", TRAINED_GRID]),
        ],
        [declare(name, TensorProto.FLOAT, [1, "tokens", WIDTH]) for name in outputs],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME, 1)]
    return helper.make_model(body, opset_imports=opsets, ir_version=10).SerializeToString()
