"""Kernels are compiled once, and a cache that is stale, damaged or absent does no harm."""

import importlib
import logging
import os
import subprocess
import sys

import pytest
from numba.core import config

from locus_video.kernels import compile

CALLER = """
from locus_video.kernels.compile import kernel
from toy_helper import STEP, doubled
@kernel
def stepped(x): return doubled(x) + STEP
"""
ALLOCATING = """
import numpy as np
from locus_video.kernels.compile import kernel
@kernel
def ramp(n): return np.arange(n)
"""
HELPER = """
from locus_video.kernels.compile import kernel
STEP = {step}
@kernel
def doubled(x): return {factor} * x
"""


@pytest.fixture
def fresh_run(tmp_path, monkeypatch, caplog):
    """Imports and calls a kernel as a new process would; returns its value and what was logged."""
    (tmp_path / "toy_caller.py").write_text(CALLER)
    (tmp_path / "toy_helper.py").write_text(HELPER.format(step=1, factor=2))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(config, "CACHE_DIR", "")
    caplog.set_level(logging.INFO, "locus_video")

    def run():
        compile._say_once.cache_clear()
        caplog.clear()
        try:
            return importlib.import_module("toy_caller").stepped(10), caplog.messages
        finally:
            del sys.modules["toy_caller"], sys.modules["toy_helper"]

    return run


def test_only_the_first_run_compiles_and_says_so_once(fresh_run):
    value, (message,) = fresh_run()
    assert (value, message.split()[0]) == (21, "Compiling")
    assert fresh_run() == (21, [])


def test_a_new_process_runs_a_cached_kernel_that_allocates_without_the_compiler(tmp_path):
    (tmp_path / "toy_array.py").write_text(ALLOCATING)
    call = [
        sys.executable,
        "-c",
        "import sys, toy_array; print(toy_array.ramp(3), 'numba.np.arrayobj' in sys.modules)",
    ]
    printed = [subprocess.check_output(call, cwd=tmp_path, text=True) for _ in range(2)]
    assert printed == ["[0 1 2] True\n", "[0 1 2] False\n"]


@pytest.mark.parametrize(("step", "factor", "value"), [(5, 2, 25), (1, 30, 301)])
def test_an_edit_in_another_file_is_noticed(tmp_path, fresh_run, step, factor, value):
    fresh_run()
    (tmp_path / "toy_helper.py").write_text(HELPER.format(step=step, factor=factor))
    assert fresh_run()[0] == value


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_rebuilt(tmp_path, fresh_run, pattern):
    fresh_run()
    for file in tmp_path.rglob(pattern):
        file.write_bytes(file.read_bytes()[:40])
    assert fresh_run()[0] == 21
    assert fresh_run() == (21, [])


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache is elsewhere")
def test_a_read_only_install_and_home_work(tmp_path, fresh_run, monkeypatch):
    # A file in the folder's place stops even root.
    (tmp_path / "__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    value, (message,) = fresh_run()
    assert value == 21
    assert "NUMBA_CACHE_DIR" in message


def test_the_rehearsal_compiles_what_a_run_draws_with(tmp_path, clip):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def compiled_by(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], env=environment, check=True)
        return {file.name.split("-")[0] + file.suffixes[-2] for file in tmp_path.rglob("*.nbc")}

    rehearsed = compiled_by("locus_video.api.rehearsal")
    run = compiled_by("locus_video", clip.video, tmp_path / "out.mp4", "--from-masks", clip.masks)
    assert run - rehearsed == {"yuv.from_yuv.1"}
