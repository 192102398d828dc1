"""Folders of videos, in local processes and on a Dask cluster on this machine."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path, PurePath
from threading import Event

import distributed
import pandas as pd
import psutil
import pytest
from conftest import posix, read_video, write_pictures, write_video
from hypothesis import given
from hypothesis import strategies as st

import locus_video
from locus_video.api.batch import cluster, job, run
from locus_video.cli.batch import batch
from locus_video.cli.video import split
from locus_video.features import looks
from locus_video.features.network_cache import WeightsUnavailable
from locus_video.media.file_names import distinct_stems


@pytest.fixture
def videos(tmp_path, monkeypatch, clip):
    """Puts the clip under `in` by each name, and its masks in `given`."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(clip.masks, "given")

    def add(*names):
        for name in names:
            Path("in", name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(clip.video, Path("in", name))

    return add


@pytest.fixture
def here(monkeypatch, command):
    """Runs a batch without the seconds that workers take to start; returns the statuses."""
    monkeypatch.setattr(run, "run_locally", lambda jobs, _: (job.run_job(each) for each in jobs))

    def statuses(*words, output="out"):
        command("batch", "in", output, "--from-masks", "given", *words)
        return pd.read_csv(f"{output}/summary.csv").status.tolist()

    return statuses


def written(folder="out"):
    files = (path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.*"))
    return sorted(name for name in files if not name.startswith(".locus-batch"))


def test_a_bad_file_is_reported_and_the_rest_go_on(videos, command):
    videos("a.mov", "a.mp4", "day 2/été.MP4", "=1+1.mp4", ".hidden.mp4", "notes.txt")
    Path("in/bad.avi").write_text("<html>404</html>")
    status, messages = command("batch", "in", "out", "--from-masks", "given", "--jobs", 2)
    assert status == 1
    assert "warning: bad.avi failed" in messages
    assert written() == ["=1+1.mp4", "a.mov.mp4", "a.mp4.mp4", "day 2/été.mp4", "summary.csv"]
    assert len(read_video(Path("out/day 2/été.mp4"))) == 12
    summary = pd.read_csv("out/summary.csv", index_col="file")
    assert summary.index.tolist() == ["./=1+1.mp4", "a.mov", "a.mp4", "bad.avi", "day 2/été.MP4"]
    assert summary.loc["a.mov"].tolist()[:3] == ["done", 12, 1]
    assert "not a video" in summary.message["bad.avi"]


def test_patterns_replace_the_video_unless_a_view_is_given(videos, here):
    videos("a.mp4", "summary.mp4")
    here("--tracks", "{name}.csv")
    assert written() == ["a.csv", "summary.csv", "summary.mp4.csv"]
    here("--tracks", "t/{name}.txt", "--view", "layers", output="two")
    assert {"a.mp4", "t/a.txt"} < set(written("two"))
    here("--output", "{name}/", "--end", 0.04, output="three")
    assert "a/00000.png" in written("three")


def test_a_second_run_redoes_only_what_changed(videos, here):
    videos("a.mp4", "b.mp4", "c.mp4")
    call = "--tracks", "{name}.csv", "--masks", "{name}"
    assert here(*call) == ["done"] * 3
    Path("out/b.csv").unlink()
    os.utime("in/c.mp4", (0, 0))
    assert here(*call) == ["skipped", "done", "done"]
    Path("out").rename("moved")
    assert here(*call, "--quiet", output="moved") == ["skipped"] * 3
    assert here(*call, "--end", 0.2, output="moved") == ["done"] * 3
    assert len(read_video(Path("moved/a"))) == 5
    os.utime("given/00003.png", (0, 0))
    assert here(*call, "--end", 0.2, output="moved") == ["done"] * 3


def test_a_background_counts_as_a_file_only_if_it_is_one(videos, here, footage):
    videos("a.mp4")
    runs = [here("--background", "green", output="green") for _ in range(2)]
    assert runs == [["done"], ["skipped"]]
    write_pictures(Path("wall"), footage.images[:1])
    assert here("--background", "wall/00000.png") == ["done"]
    os.utime("wall/00000.png", (0, 0))
    assert here("--background", "wall/00000.png") == ["done"]


def test_a_batch_cannot_be_given_a_stop(videos):
    videos("a.mp4")
    with pytest.raises(locus_video.OptionError, match="stop"):
        locus_video.batch("in", "out", features="color", stop=Event())


def test_only_a_batchs_own_unchanged_outputs_are_replaced(videos, here):
    videos("a.mp4", "b.mp4")
    Path("out").mkdir()
    Path("out/a.csv").write_text("mine")
    assert here("--tracks", "{name}.csv") == ["failed", "done"]
    Path("out/b.csv").write_text("corrected")
    assert here("--tracks", "{name}.csv", "--end", 0.2) == ["failed", "failed"]
    assert [Path(f"out/{name}.csv").read_text() for name in "ab"] == ["mine", "corrected"]
    assert here("--tracks", "{name}.csv", "--end", 0.2, "--overwrite") == ["done", "done"]


def test_outputs_inside_the_input_folder_are_not_taken_for_inputs(videos, here):
    videos("a.mp4")
    assert [here(output="in/out") for _ in range(2)] == [["done"], ["skipped"]]


@pytest.mark.filterwarnings("ignore::locus_video.LocusWarning")
@pytest.mark.usefixtures("here")
def test_auto_counts_as_the_features_it_came_to(videos, monkeypatch):
    def offline(threads):
        raise WeightsUnavailable("offline")

    videos("a.mp4")
    monkeypatch.setattr(looks, "Network", offline)
    runs = [
        locus_video.batch("in", "out", tracks="{name}.csv", features=f) for f in ("auto", "color")
    ]
    assert [outcome.status for (outcome,) in runs] == ["done", "skipped"]
    monkeypatch.setattr(looks, "Network", lambda threads: object())  # arrived, and of no use
    assert locus_video.batch("in", "out", tracks="{name}.csv")[0].status != "skipped"


@pytest.mark.parametrize(
    "table",
    [
        "file,start,quality,overwrite\na.mp4,0.2,,\nday/bé,,80,true\n",
        "\ufeffFile;--start;Quality;# animal\r\n./a.mp4;0,2;;x\r\nday\\bé.mp4;;80,0;y\r\n;;;\r\n",
    ],
    ids=["plain", "Excel"],
)
def test_settings_by_video_override_the_commands(videos, here, table):
    videos("a.mp4", "c.mp4", "day/be\u0301.mp4")
    Path("s.csv").write_bytes(table.encode())
    here("--tracks", "{name}.csv", "--start", 0.4, "--settings", "s.csv")
    assert pd.read_csv("out/summary.csv").frames.tolist() == [7, 2, 2]


@pytest.mark.parametrize(
    ("call", "table", "status", "cause"),
    [
        ("absent out", "", 1, "absent is not a folder"),
        ("given out", "", 1, "given holds no videos"),
        ("in in", "", 2, "holds the inputs"),
        ("in . --output in/{name}.mp4", "", 2, "the input a.mp4"),
        ("in .", "", 1, "summary.csv already exists"),
        ("in out --tracks t.csv", "", 2, "Put {name} in it"),
        ("in out --tracks ../{name}.csv", "", 2, "leaves the output folder"),
        ("in out --tracks {name}.xls", "", 2, "Cannot tell the format"),
        ("in out --method fsa", "", 2, "--save-model"),
        ("in out --from-masks given --objects 2", "", 2, "learns nothing"),
        ("in out --jobs 0", "", 2, "--jobs"),
        ("in out", "file,start\nb.mp4,1", 1, "settings for b.mp4"),
        ("in out", "file,start\na.mp4,1\na,2", 1, "two sets of settings"),
        ("in out", "file,begin\na.mp4,1", 1, "column begin is not an option"),
        ("in out", "file,start\na.mp4,soon", 1, "line 2: Invalid value for '--start'"),
        ("in out", "file,quality\na.mp4,0", 2, "For a.mp4: --quality"),
    ],
)
def test_a_wrong_batch_is_refused_before_any_work(videos, command, call, table, status, cause):
    videos("a.mp4")
    Path("summary.csv").write_text(table)
    before = written(".")
    settings = ["--settings", "summary.csv"] if table else []
    returned, messages = command("batch", *call.split(), *settings, "--features", "color")
    assert (returned, written(".")) == (status, before)
    assert cause in messages


def test_batch_has_the_video_commands_options():
    missing = {p.name for p in split.params} - {p.name for p in batch.params}
    assert missing == {"input", "fps", "version"}


@given(st.sets(st.from_regex(r"[aA](\.mov|\.MOV|-2){0,2}\.(mov|MOV|mp4)", fullmatch=True)))
def test_two_inputs_never_share_an_output(names):
    stems = distinct_stems(list(map(PurePath, sorted(names))))
    assert len({stem.casefold() for stem in stems}) == len(names)


@pytest.fixture
def stalled(videos, footage):
    """Options under which `a.mp4` stops in mid-run, at a mask that is a pipe nobody writes to."""
    videos("b.mp4", "c.mp4")
    write_video(Path("in/a.mp4"), footage.images)
    for name in "abc":
        write_pictures(Path(name), footage.masks)
    Path("a/00009.png").unlink()
    os.mkfifo("a/00009.png")
    return {"from_masks": "{name}", "masks": "{name}", "view": "mask"}


def eventually(condition):
    deadline = time.monotonic() + 180
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def stalled_worker():
    """The process of ours that is writing `a.mp4`, once it has begun."""

    def reads_it(process):
        try:
            return any(file.path.endswith("in/a.mp4") for file in process.open_files())
        except psutil.Error:
            return False

    def find():
        children = psutil.Process().children(recursive=True)
        return any(Path("out").glob(".locus-*/00001.png")) and [*filter(reads_it, children)]

    return eventually(find)[0]


@posix
def test_a_process_that_dies_fails_only_its_own_video(stalled):
    with ThreadPoolExecutor() as thread, pytest.warns(locus_video.LocusWarning, match="died"):
        thread.submit(lambda: stalled_worker().kill())
        outcomes = locus_video.batch("in", "out", jobs=1, **stalled)
    assert [outcome.status for outcome in outcomes] == ["failed", "done", "done"]
    assert not list(Path("out").glob("*.partial"))


@posix
@pytest.mark.usefixtures("stalled")
def test_stopping_a_batch_stops_its_workers_and_leaves_no_drafts():
    call = [sys.executable, "-m", "locus_video", "batch", "in", "out", "--jobs", "1", "-q"]
    call += ["--from-masks", "{name}", "--masks", "{name}"]
    with subprocess.Popen(call, stderr=subprocess.PIPE, text=True) as process:
        try:
            stalled_worker()
            process.send_signal(signal.SIGTERM)
            messages = process.communicate(timeout=60)[1]  # returns once no worker holds the pipe
        finally:
            process.kill()
    assert (process.returncode, messages.strip(), written()) == (130, "error: Interrupted.", [])


@pytest.fixture
def scheduler(tmp_path):
    """The address of a scheduler with two workers, started as the docs say."""
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*words):
            call = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
            call += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(file)]
            process = stack.enter_context(subprocess.Popen(call, cwd=tmp_path.parent))
            stack.callback(process.kill)

        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path))
        with distributed.Client(scheduler_file=str(file), timeout=180) as client:
            client.wait_for_workers(2, timeout=180)
        yield json.loads(file.read_text())["address"]


@posix
def test_every_video_comes_out_once_and_whole_though_a_worker_is_killed(stalled, scheduler):
    def kill_and_mend():
        victim = stalled_worker()
        victim.suspend()
        Path("a/00009.png").unlink()
        shutil.copy("given/00009.png", "a")
        victim.kill()

    with ThreadPoolExecutor() as thread:
        killing = thread.submit(kill_and_mend)
        outcomes = locus_video.batch("in", "out", scheduler=scheduler, **stalled)
        killing.result()
    assert [(each.file, each.status) for each in outcomes] == [(f"{n}.mp4", "done") for n in "abc"]
    assert [name for name in written() if "/" not in name] == [
        *(f"{name}.mp4" for name in "abc"),
        "summary.csv",
    ]
    assert all(len(read_video(Path("out", n + end))) == 12 for n in "abc" for end in ("", ".mp4"))


def test_an_absent_scheduler_or_dask_is_named(videos, command, monkeypatch):
    videos("a.mp4")
    monkeypatch.setattr(cluster, "CONNECTING_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        call = "batch in out --features color --scheduler {}:{}".format(*unused.getsockname())
        assert "No Dask scheduler answers" in command(*call.split())[1]
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "[cluster]" in command(*call.split())[1]
    assert not Path("out").exists()
