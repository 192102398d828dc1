"""DINOv2 patch features and class-token attention."""

import os

import cv2
import numpy as np

from locus_video.features.network_cache import load_graph
from locus_video.features.network_shape import HEADS, PATCH, TRAINED_GRID
from locus_video.records import Floats, Image, Mask

FOCUSED = 0.2  # the share of a cell from which it is in focus


class Network:
    """Its `threads` sleep rather than spin, so that they leave the cores to the other stages."""

    def __init__(self, threads: int = 1) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read on import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it would keep a plan for every grid shape
        self._session = onnxruntime.InferenceSession(
            load_graph(), options, providers=["CPUExecutionProvider"]
        )

    def describe(
        self, image: Image, budget: int, focus: Mask | None = None
    ) -> tuple[Floats, Floats]:
        """Cover `image` with about `budget` square cells; return their tokens and attention.

        Away from the `focus`, which spans the image, one patch serves four cells.
        """
        height, width = image.shape[:2]
        rows = int(np.clip(round((budget * height / width) ** 0.5), 2, budget // 2))
        columns = round(budget / rows)
        method = cv2.INTER_AREA if rows * PATCH < height else cv2.INTER_CUBIC
        pixels = cv2.resize(image, (columns * PATCH, rows * PATCH), interpolation=method)
        patches = pixels.reshape(rows, PATCH, columns, PATCH, 3).swapaxes(1, 2).copy()
        first = np.arange(rows * columns).reshape(rows, columns)
        last = first.copy()
        for y, x in () if focus is None else _blocks_away_from(focus, rows, columns):
            block = pixels[y * PATCH : (y + 2) * PATCH, x * PATCH : (x + 2) * PATCH]
            patches[y, x] = cv2.resize(block, (PATCH, PATCH))
            first[y : y + 2, x : x + 2], last[y, x] = first[y, x], last[y + 1, x + 1]
        kept, serving = np.unique(first, return_inverse=True)
        feed = {
            "patches": patches.reshape(1, rows * columns, -1)[:, kept].astype(np.float32),
            "cells": np.stack([kept, last.ravel()[kept]]),
            "down": _interpolation(rows),
            "across": _interpolation(columns),
        }
        tokens, queries, keys = (output[0] for output in self._session.run(None, feed))
        tokens /= np.linalg.norm(tokens, axis=1, keepdims=True)
        serving = 1 + serving.ravel()
        attention = _class_attention(queries[0], keys[serving])
        return tokens[serving].reshape(rows, columns, -1), attention.reshape(rows, columns)


def _blocks_away_from(focus: Mask, rows: int, columns: int) -> list[list[int]]:
    """The first row and column of each square of four cells that is a cell or more from `focus`."""
    shares = cv2.resize(focus.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
    near = cv2.dilate(shares, np.ones((4, 4), np.uint8), anchor=(1, 1)) > FOCUSED
    return list((2 * np.argwhere(~near[:-1:2, :-1:2])).tolist())


def _interpolation(count: int) -> Floats:
    each = np.eye(TRAINED_GRID, dtype=np.float32)
    return cv2.resize(each, (TRAINED_GRID, count), interpolation=cv2.INTER_CUBIC)


def _class_attention(query: Floats, keys: Floats) -> Floats:
    """The mean over heads, scaled so that even attention is 1."""
    logits = (keys * query).reshape(len(keys), HEADS, -1)
    logits = logits.sum(axis=2) / logits.shape[2] ** 0.5
    weights = np.exp(logits - logits.max(axis=0))
    return np.asarray((weights / weights.mean(axis=0)).mean(axis=1))
