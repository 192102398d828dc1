"""The first run's download, from a stand-in for the hub on this machine."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread

import pytest

from locus_video.features.network_cache import REVISION

WEIGHTS = bytes(range(256)) * 4096
FETCH = "from locus_video.features.network_cache import _fetch_weights; print(_fetch_weights())"


class Hub(ThreadingHTTPServer):
    """While `stalls`, it sends half of the weights and then waits to be released."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.stalls, self.has_weights = 0, False, True
        self.half_sent, self.released = Event(), Event()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        found = self.server.has_weights and self.path.endswith("model.safetensors")
        self.send_response(200 if found else 403)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", f'"{hashlib.sha256(WEIGHTS).hexdigest()}"')
        self.send_header("Content-Length", str(len(WEIGHTS) * found))
        self.end_headers()
        return found

    def do_GET(self):
        if not self.do_HEAD():
            return
        if self.server.stalls:
            self.wfile.write(WEIGHTS[: len(WEIGHTS) // 2])
            self.server.half_sent.set()
            self.server.released.wait(60)
        else:
            self.wfile.write(WEIGHTS)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Processes that the test starts have empty caches, and know only this hub."""
    with Hub() as server:
        for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("LOCUS_VIDEO_CACHE", str(tmp_path / "graphs"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def fetched():
    path = subprocess.check_output([sys.executable, "-c", FETCH], text=True).strip()
    return Path(path).read_bytes()


def run(*words):
    command = [sys.executable, "-m", "locus_video", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_download_that_was_killed_recovers_and_is_not_repeated(hub, clip, tmp_path):
    hub.stalls = True
    words = [sys.executable, "-m", "locus_video", clip.video, tmp_path / "out.mp4"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as first:
        is_under_way = hub.half_sent.wait(60)
        first.kill()
    assert is_under_way
    hub.stalls = False
    assert fetched() == WEIGHTS
    hub.requests = 0
    assert fetched() == WEIGHTS
    assert hub.requests == 0


def test_without_weights_auto_warns_and_dino_is_refused(hub, clip, tmp_path):
    hub.has_weights = False
    refused = run(clip.video, tmp_path / "out.mp4", "--features", "dino")
    assert refused.returncode == 1
    assert "error: cannot download" in refused.stderr
    assert not (tmp_path / "out.mp4").exists()
    warned = run(clip.video, tmp_path / "out.mp4")
    assert warned.returncode == 0
    assert "warning: using colour alone" in warned.stderr
    assert "Found 1 object" in warned.stderr


def test_colour_asks_the_hub_for_nothing(hub, clip, tmp_path):
    assert run(clip.video, "--masks", tmp_path / "masks", "--features", "color").returncode == 0
    assert hub.requests == 0
