"""After an interruption or a failure nothing hangs, and older outputs are intact."""

import signal
import subprocess
import sys
import threading
import tracemalloc

import pytest
from conftest import posix, write_pictures, write_video

import locus_video

# The command, with a writer that says when it has begun and is then slow or stuck.
SLOW_COMMAND = """
import signal, sys, time
from locus_video.cli import main
from locus_video.media.video_writer import VideoWriter
signal.signal(signal.SIGINT, signal.default_int_handler)
write = VideoWriter.write
def slowly(*arguments):
    write(*arguments)
    print(flush=True)
    time.sleep({pause})
VideoWriter.write = slowly
sys.exit(main())
"""


@pytest.fixture
def older(tmp_path):
    (tmp_path / "out.mp4").write_text("older work")
    return tmp_path / "out.mp4"


def assert_untouched(older):
    assert list(older.parent.iterdir()) == [older]
    assert older.read_text() == "older work"


@posix
@pytest.mark.parametrize(
    ("name", "pause"), [("SIGINT", 0.3), ("SIGTERM", 0.3), ("SIGINT", 600), ("SIGKILL", 0.3)]
)
def test_a_signal_stops_the_run(clip, older, name, pause):
    call = [sys.executable, "-c", SLOW_COMMAND.format(pause=pause), clip.video, older, "-q"]
    call += ["--overwrite", "--from-masks", clip.masks, "--masks", older.parent / "masks"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        try:
            run.stdout.readline()
            run.send_signal(getattr(signal, name))
            _, messages = run.communicate(timeout=60)
        finally:
            run.kill()
    if name == "SIGKILL":
        assert [path.name for path in older.parent.glob("[!.]*")] == ["out.mp4"]
        assert older.read_text() == "older work"
    else:
        assert (run.returncode, messages.strip()) == (130, "error: Interrupted.")
        assert_untouched(older)


@posix
@pytest.mark.parametrize(
    "output",
    [
        *("out.mp4", "a.mkv", "a.webm", "a.mov", "a.gif", "a/", "--masks=a", "--report=a.html"),
        *("--tracks=a.csv", "--tracks=a.txt", "--tracks=a.json"),
    ],
)
def test_a_full_disk_is_reported(clip, older, output):
    import resource

    option, _, name = output.lstrip("-").rpartition("=")
    target = {option or "output": f"{older.parent}/{name}"}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, limits[1]))  # writes past this size fail
    try:
        with pytest.raises(locus_video.LocusError, match=f"Cannot write .*{name.rstrip('/')}"):
            locus_video.split(clip.video, from_masks=clip.masks, overwrite=True, **target)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_untouched(older)


@pytest.mark.parametrize(
    "stage",
    [
        "media.decoding.to_rgb",
        "api.learned.resized",
        "api.learned.resolve",
        "render.views.cut_outs",
        "media.video_writer.from_planar",
        "api.outputs.write_mask",
    ],
)
def test_an_error_in_any_stage_ends_the_run(clip, older, monkeypatch, stage):
    module, name = stage.rsplit(".", 1)
    locus_video.split  # noqa: B018 - imports the stages
    home = sys.modules[f"locus_video.{module}"]
    real, calls = getattr(home, name), iter(range(5))

    def failing(*arguments):
        if next(calls, None) is None:
            raise ZeroDivisionError
        return real(*arguments)

    monkeypatch.setattr(home, name, failing)
    with pytest.raises(ZeroDivisionError):
        locus_video.split(
            clip.video, older, masks=older.parent / "masks", features="color", overwrite=True
        )
    assert_untouched(older)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("locus")]


def test_memory_does_not_grow_with_length(tmp_path, footage):
    def peak(laps):
        video = write_video(tmp_path / f"{laps}.mp4", footage.images * laps)
        masks = write_pictures(tmp_path / f"masks{laps}", footage.masks * laps)
        tracemalloc.start()
        try:
            locus_video.split(video, tmp_path / f"out{laps}.mp4", from_masks=masks)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # loads the kernels
    assert peak(40) < 1.1 * peak(10)
