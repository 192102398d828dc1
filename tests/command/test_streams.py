"""Cameras, pipes and streams, all of them made here."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
from conftest import Beep, frame_times, posix, read_video, write_pictures, write_video

import locus_video
from locus_video.media import addresses, receiver
from locus_video.media.addresses import address_of
from locus_video.media.png_writer import PngWriter
from locus_video.media.video_file import VideoFile

FRAMES = 120


@pytest.fixture(scope="module")
def recording(footage, tmp_path_factory):
    """A folder with five seconds of MPEG-TS that beeps at 1 s, and its masks."""
    folder = tmp_path_factory.mktemp("recording")
    laps, sounds = FRAMES // 12, [Beep(1.0, seconds=FRAMES / 25)]
    write_video(folder / "in.ts", footage.images * laps, options={"bf": "0"}, sounds=sounds)
    write_pictures(folder / "masks", footage.masks * laps)
    return folder


def broadcast(recording, file, speed):
    """Send the recording at `speed` times real time."""
    flushing = {"flush_packets": "1"}
    with (
        av.open(recording / "in.ts") as source,
        av.open(file, "w", "mpegts", None, flushing) as out,
    ):
        picture, began = out.add_stream_from_template(source.streams.video[0]), time.monotonic()
        for index, packet in enumerate(p for p in source.demux(video=0) if p.size):
            time.sleep(max(0, began + index / 25 / speed - time.monotonic()))
            packet.stream = picture
            out.mux(packet)


@contextmanager
def served(send):
    """The address of a server on this machine that calls `send` with its one connection."""

    def serve():
        with suppress(OSError), server.accept()[0] as peer, peer.makefile("wb", 0) as file:
            send(file)

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as thread:
        server.settimeout(60)
        thread.submit(serve)
        yield f"tcp://127.0.0.1:{server.getsockname()[1]}"


@posix
def test_a_piped_file_gives_what_the_file_gives(tmp_path, command, recording):
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as thread:
        thread.submit(Path("pipe").write_bytes, (recording / "in.ts").read_bytes())
        assert command("pipe", "a.mkv", "--from-masks", recording / "masks")[0] == 0
    assert command(recording / "in.ts", "b.mkv", "--from-masks", recording / "masks")[0] == 0

    def packets(name):
        with av.open(name) as file:
            return sorted((p.stream.type, p.pts, bytes(p)) for p in file.demux() if p.size)

    assert {kind for kind, _, _ in packets("a.mkv")} == {"audio", "video"}
    assert packets("a.mkv") == packets("b.mkv")


def test_the_learner_follows_a_stream(tmp_path, footage):
    data = write_video(tmp_path / "in.mkv", footage.images).read_bytes()
    with served(lambda file: file.write(data)) as address:
        locus_video.split(address, masks=tmp_path / "a", features="color")
    locus_video.split(tmp_path / "in.mkv", masks=tmp_path / "b", features="color")
    np.testing.assert_array_equal(read_video(tmp_path / "a"), read_video(tmp_path / "b"))


@pytest.mark.parametrize(("speed", "drops"), [(1, True), (1000, False)], ids=["real time", "file"])
def test_only_a_real_time_source_drops_frames(tmp_path, recording, monkeypatch, speed, drops):
    monkeypatch.setattr(receiver.Pace, "WINDOW", 0.25)  # many chances, for a busy machine
    monkeypatch.setattr(receiver.Pace, "TOLERANCE", 0.5)
    sent = threading.Event()

    def send(file):
        broadcast(recording, file, speed)
        sent.set()

    with served(send) as address:
        summary = locus_video.split(
            address,
            tmp_path / "out.mp4",
            tracks=tmp_path / "t.csv",
            from_masks=recording / "masks",
            live=True,
            progress=lambda *_: sent.wait(60),
        )
    tracks = pd.read_csv(tmp_path / "t.csv")
    assert (summary.dropped > 0, summary.frames + summary.dropped) == (drops, FRAMES)
    assert (len(tracks), tracks.frame.max()) == (summary.frames, FRAMES - 1)
    assert frame_times(tmp_path / "out.mp4") == pytest.approx((tracks.frame / 25).tolist())


@pytest.mark.parametrize(("speed", "is_real_time"), [(1, True), (0.5, False), (2, False)])
def test_pace(speed, is_real_time):
    pace, jitter = receiver.Pace(), np.random.default_rng(0).uniform(0, 0.04, 500)
    for index in range(500):
        pace.note(index / 25 / speed + jitter[index], index / 25)
    assert pace.is_real_time == is_real_time


@posix
def test_ctrl_c_is_the_normal_end_even_of_a_silent_pipe(tmp_path, recording):
    start = "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
    start += "from locus_video.cli import main; sys.exit(main())"
    call = [sys.executable, "-c", start, "-", tmp_path / "out.mp4", "--tracks", "-"]
    call += ["--from-masks", recording / "masks"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(call, **pipes) as run:
        try:
            run.stdin.write((recording / "in.ts").read_bytes())
            run.stdin.flush()
            rows = [run.stdout.readline() for _ in range(30)]
            run.send_signal(signal.SIGINT)
            status = run.wait(60)  # with the pipe still open
            rows += run.stdout.readlines()
            assert status == 0, run.stderr.read()
        finally:
            run.kill()
    assert len(read_video(tmp_path / "out.mp4")) == len(rows) - 1
    with av.open(tmp_path / "out.mp4") as file:
        assert file.duration / av.time_base == pytest.approx((len(rows) - 1) / 25, abs=0.1)


def test_live_results_come_before_the_next_frame_is_read(footage):
    handed = []

    def frames():
        for image in footage.images * 2:
            handed.append(image)
            yield image

    results = [(len(handed), r) for r in locus_video.segment(frames(), features="color", live=True)]
    assert [count for count, _ in results] == list(range(1, 25))
    assert any(result.objects for _, result in results)


def test_a_live_run_draws_each_frame_before_the_next_is_read(tmp_path, clip, monkeypatch):
    drawn, frames = threading.Semaphore(0), VideoFile.frames

    def in_step(source, size):
        for frame in frames(source, size):
            yield frame
            assert drawn.acquire(timeout=120)

    monkeypatch.setattr(VideoFile, "frames", in_step)
    monkeypatch.setattr(PngWriter, "write", lambda *_: drawn.release())
    summary = locus_video.split(clip.video, f"{tmp_path}/out/", features="color", live=True)
    assert (summary.frames, summary.dropped) == (12, 0)


def test_stop_ends_a_file_and_its_sound(tmp_path, recording):
    stop, out = threading.Event(), tmp_path / "out.mp4"
    summary = locus_video.split(
        recording / "in.ts",
        out,
        view="mask",
        from_masks=recording / "masks",
        progress=lambda done, _: done == 20 and stop.set(),
        stop=stop,
    )
    assert 20 <= summary.frames == len(read_video(out)) < 40
    with av.open(out) as file:
        assert file.duration / av.time_base < 2


def test_a_camera_is_opened_by_its_ffmpeg_format(tmp_path, monkeypatch, command):
    monkeypatch.setattr(addresses, "CAMERA_FORMATS", {"lavfi"})  # FFmpeg's own make-believe device
    write_pictures(tmp_path / "given", [np.ones((48, 64), np.uint8)] * 10)
    camera = "lavfi:testsrc=size=64x48,realtime"
    assert command(camera, "out.mp4", "--end", 0.4, "--from-masks", "given")[0] == 0
    assert read_video(Path("out.mp4"))[0].shape == (48, 128, 3)


def test_a_server_that_falls_silent_gives_what_came(tmp_path, recording, monkeypatch, command):
    monkeypatch.setattr(receiver, "SILENCE_SECONDS", 1.0)
    data, done = (recording / "in.ts").read_bytes(), threading.Event()
    with served(lambda file: (file.write(data[: len(data) // 2]), done.wait(60))) as address:
        status, messages = command(address, "out.mp4", "--from-masks", recording / "masks", "-q")
        done.set()
    assert (status, messages[:8]) == (0, "warning:")
    assert f"the {len(read_video(Path('out.mp4')))} frames" in messages


def test_a_wrong_or_absent_server_is_refused(tmp_path, command):
    with served(lambda file: file.write(b"Hello\n" * 99)) as address:
        assert "sends no video" in command(address, "out.mp4")[1]
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = "{}:{}/door".format(*unused.getsockname())
        status, messages = command(f"rtsp://me:secret@{place}?token=secret", "out.mp4")
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert f"Cannot open rtsp://{place}: " in messages
    assert "secret" not in messages


def test_a_file_is_never_taken_for_an_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert address_of("v4l2:0").camera == "v4l2"
    Path("v4l2:0").touch()
    assert [address_of(name) for name in ("v4l2:0", "take1: a.mp4", Path("-"))] == [None] * 3
