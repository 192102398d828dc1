"""Fetches the network's weights once and keeps the graph built from them."""

import logging
import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from locus_video.errors import LocusError

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
GRAPH_VERSION = 2  # raise it whenever network_graph.py changes what it builds

log = logging.getLogger("locus_video")


class WeightsUnavailable(LocusError):
    """The weights are neither cached nor reachable."""


def graph_path() -> Path:
    folder = os.environ.get("LOCUS_VIDEO_CACHE") or user_cache_path("locus-video")
    return Path(folder, f"dinov2-small-{REVISION[:8]}-v{GRAPH_VERSION}.onnx")


def load_graph() -> bytes:
    """Return the serialised graph. Only a first run imports the hub's client or goes online."""
    path = graph_path()
    if path.is_file():
        return path.read_bytes()

    from safetensors.numpy import load_file

    from locus_video.features.network_graph import build_graph

    graph = build_graph(load_file(_fetch_weights()))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            whole = Path(scratch, path.name)
            whole.write_bytes(graph)
            whole.replace(path)
    except OSError as error:
        log.info("cannot keep the network in %s (%s)", path.parent, error.strerror)
    return graph


def _fetch_weights() -> str:
    from huggingface_hub import (
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        try_to_load_from_cache,
    )
    from huggingface_hub.utils import disable_progress_bars

    cached = try_to_load_from_cache(REPOSITORY, "model.safetensors", revision=REVISION)
    if isinstance(cached, str):
        return cached
    if not log.isEnabledFor(logging.INFO):
        disable_progress_bars()
    try:
        # Offline, this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, "model.safetensors", revision=REVISION))
        log.info("downloading %s (88 MB); this happens once", REPOSITORY)
        return hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION)
    except Exception as error:  # the hub's HTTP client has its own family of errors
        raise WeightsUnavailable(
            f"cannot download {REPOSITORY} ({type(error).__name__}): run once with internet "
            "access and a writable HF_HOME to get it"
        ) from error
