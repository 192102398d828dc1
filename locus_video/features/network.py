"""DINOv2 patch features and class-token attention."""

import os

import cv2
import numpy as np

from locus_video.features.network_cache import load_graph
from locus_video.records import Floats, Image

PATCH, HEADS, DEPTH = 14, 6, 384


class Network:
    """Its `threads` sleep rather than spin, so that they leave the cores to the other stages."""

    def __init__(self, threads: int = 1) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read on import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it would keep a plan for every grid shape
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(
            load_graph(), options, providers=["CPUExecutionProvider"]
        )

    def describe(self, image: Image, budget: int) -> tuple[Floats, Floats]:
        """Cover `image` with about `budget` square patches; return their tokens and attention."""
        height, width = image.shape[:2]
        rows = int(np.clip(round((budget * height / width) ** 0.5), 2, budget // 2))
        columns = round(budget / rows)
        method = cv2.INTER_AREA if rows * PATCH < height else cv2.INTER_CUBIC
        pixels = cv2.resize(image, (columns * PATCH, rows * PATCH), interpolation=method)
        patches = pixels.reshape(rows, PATCH, columns, PATCH, 3).swapaxes(1, 2)
        feed = {
            "patches": patches.reshape(1, rows * columns, -1).astype(np.float32),
            "grid": np.array([rows, columns]),
        }
        tokens, queries, keys = (output[0] for output in self._session.run(None, feed))
        tokens = tokens[1:] / np.linalg.norm(tokens[1:], axis=1, keepdims=True)
        attention = _class_attention(queries[0], keys[1:])
        return tokens.reshape(rows, columns, -1), attention.reshape(rows, columns)


def _class_attention(query: Floats, keys: Floats) -> Floats:
    """The mean over heads, scaled so that even attention is 1."""
    logits = (keys * query).reshape(len(keys), HEADS, -1)
    logits = logits.sum(axis=2) / logits.shape[2] ** 0.5
    weights = np.exp(logits - logits.max(axis=0))
    return np.asarray((weights / weights.mean(axis=0)).mean(axis=1))
