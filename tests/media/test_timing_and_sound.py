"""The output keeps the input's frame times, sound tracks and timecode."""

from fractions import Fraction

import av
import numpy as np
import pytest
from conftest import RATE, Beep, frame_times, write_video
from hypothesis import given
from hypothesis import strategies as st

from locus_video.media.timecode import advanced

NTSC = Fraction(30000, 1001)


def beep_time(path, track=0):
    with av.open(str(path)) as file:
        mono = av.AudioResampler("flt", "mono")
        for frame in file.decode(audio=track):
            for part in mono.resample(frame):
                if (loud := np.flatnonzero(np.abs(part.to_ndarray()[0]) > 0.1)).size:
                    return frame.time + loud[0] / part.sample_rate
    return None


@pytest.mark.parametrize("output", ["out.mp4", "out.mkv", "out.webm", "out.mov"])
@pytest.mark.parametrize(
    ("rate", "stamps"),
    [(NTSC, range(12)), (RATE, [0, 1, 2, 5, 8, 30, *range(31, 37)]), (RATE, range(250, 262))],
    ids=["ntsc", "variable", "late"],
)
def test_frame_times_are_kept(tmp_path, footage, render, output, rate, stamps):
    source = write_video(tmp_path / "in.mp4", footage.images, rate=rate, stamps=stamps)
    render(output, source=source)
    expected = [float((stamp - stamps[0]) / rate) for stamp in stamps]
    assert frame_times(tmp_path / output) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "sound", "output", "codec"),
    [
        ("in.mp4", Beep(0.24), "out.mp4", "aac"),
        ("in.mp4", Beep(0.24), "out.webm", "opus"),
        ("in.mkv", Beep(0.24, "libopus"), "out.mp4", "aac"),
        ("in.mkv", Beep(0.24, "libopus"), "out.webm", "opus"),
        ("in.mkv", Beep(0.24, "libopus"), "out.mov", "pcm_s16le"),
        ("in.mkv", Beep(0.24, start=0.12), "out.mp4", "aac"),
        ("in.ts", Beep(0.24, "ac3", "5.1"), "out.mp4", "aac"),
        ("in.mov", Beep(0.24, "pcm_s24le"), "out.mkv", "pcm_s24le"),
        ("in.mov", Beep(0.24, "pcm_u8"), "out.mp4", "aac"),
    ],
)
def test_sound_is_playable_and_in_step(tmp_path, footage, render, name, sound, output, codec):
    render(output, source=write_video(tmp_path / name, footage.images, sounds=[sound]))
    with av.open(output) as file:
        assert [s.cctx.codec.canonical_name for s in file.streams.audio] == [codec]
    assert beep_time(output) == pytest.approx(frame_times(output)[6], abs=0.025)


def test_every_track_is_kept_with_its_language(tmp_path, footage, render):
    sounds = [Beep(0.12), Beep(0.32, language="fra")]
    render("out.mp4", source=write_video(tmp_path / "in.mp4", footage.images, sounds=sounds))
    with av.open("out.mp4") as file:
        assert [stream.language for stream in file.streams.audio] == ["eng", "fra"]
    assert [beep_time("out.mp4", i) for i in range(2)] == pytest.approx([0.12, 0.32], abs=0.01)


@pytest.mark.parametrize("output", ["out.mp4", "out.mov", "out.webm"])
def test_a_range_cuts_the_sound_too(tmp_path, footage, render, output):
    source = write_video(tmp_path / "in.mp4", footage.images, sounds=[Beep(0.24)])
    render(output, "--start", "0.16", "--end", "0:00.32", source=source)
    times = frame_times(output)
    assert len(times) == 4
    assert beep_time(output) == pytest.approx(times[2], abs=0.015)
    with av.open(output) as file:
        assert file.duration / av.time_base < 0.22


@pytest.mark.parametrize(("start", "timecode"), [("0", "01:00:00:20"), ("0.24", "01:00:01:01")])
def test_a_mov_keeps_the_timecode(tmp_path, footage, render, start, timecode):
    source = write_video(tmp_path / "in.mov", footage.images, metadata={"timecode": "01:00:00:20"})
    render("out.mov", "--view", "mask", "--start", start, source=source)
    with av.open("out.mov") as file:
        assert file.streams.video[0].metadata["timecode"] == timecode


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("00:00:59;29", "00:01:00;02"),
        ("00:09:59;29", "00:10:00;00"),
        ("23:59:59;29", "00:00:00;00"),
    ],
)
def test_drop_frame_timecode_skips_numbers(before, after):
    assert advanced(before, float(1 / NTSC), NTSC) == after


@given(st.integers(0, 200_000), st.integers(0, 200_000))
def test_timecode_steps_add_up(first, second):
    halfway = advanced("00:00:00;00", float(first / NTSC), NTSC)
    whole = advanced("00:00:00;00", float((first + second) / NTSC), NTSC)
    assert advanced(halfway, float(second / NTSC), NTSC) == whole


def test_a_title_that_is_not_utf8_is_carried_as_valid_text(tmp_path, footage, render):
    path = write_video(tmp_path / "a.mkv", footage.images, sounds=[Beep(0.2, title="caf?-mix")])
    path.write_bytes(path.read_bytes().replace(b"caf?-mix", b"caf\xe9-mix"))
    render("out.mkv", source=path)
    with av.open("out.mkv") as file:
        assert file.streams.audio[0].metadata["title"] == "caf?-mix"
