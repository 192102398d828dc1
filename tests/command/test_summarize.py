"""Distance, speed and zones, on paths whose answers are known."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import locus_video
from locus_video.cli import main

ZONES = """zone,x,y,width,height,radius
left,0,0,100.5,500,
"nest, warm",200,100,,,20.5
=wedge,301,0,,,
=wedge,500,0,,,
=wedge,301,400,,,
"""


def table(points, frames=None, number=1):
    """At 25 frames/s, of an object 20 pixels across."""
    frames = np.arange(len(points)) if frames is None else np.asarray(frames)
    x, y = np.transpose(points)
    columns = {"frame": frames, "time": frames / 25, "id": number, "center_x": x, "center_y": y}
    return pd.DataFrame({**columns, "area": 400})


def walk(frames=range(100)):
    """Rightwards at 100 pixels a second."""
    return table([(4.0 * frame, 100.5) for frame in frames], frames)


@pytest.fixture
def measure(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("zones.csv").write_text(ZONES)

    def run(tracks, **options):
        tracks.to_csv("t.csv", index=False)
        return locus_video.summarize("t.csv", **options)

    return run


def test_a_straight_walk_through_zones(measure):
    (found,) = measure(walk(), zones="zones.csv", scale=4)
    assert (found.start, found.end, found.seconds, found.seen) == pytest.approx((0, 4, 4, 1))
    assert (found.distance, found.speed) == pytest.approx((99, 99 / 4))
    assert found.zones == pytest.approx({"left": 1.04, "nest, warm": 0.44, "=wedge": 0.96})


def test_an_animal_at_rest_travels_no_distance(measure):
    jitter = np.random.default_rng(0).normal(0, 0.4, (15000, 2))
    assert measure(table(200 + jitter))[0].distance == 0


def test_jitter_does_not_lengthen_a_slow_circle(measure):
    turn = np.linspace(0, 2 * np.pi, 3000)
    circle = 100 * np.column_stack([np.cos(turn), np.sin(turn)])
    jitter = np.random.default_rng(0).normal(0, 0.4, circle.shape)
    assert measure(table(circle + jitter))[0].distance == pytest.approx(200 * np.pi, rel=0.02)


def test_a_short_gap_is_bridged_and_a_long_one_is_not(measure):
    (short,) = measure(walk([*range(30), *range(55, 100)]))
    (long,) = measure(walk([*range(30), *range(56, 100)]))
    assert (short.distance, short.seconds, short.seen) == pytest.approx((396, 4, 0.75))
    assert (long.distance, long.seconds, long.seen) == pytest.approx((288, 2.96, 0.74))


def test_bins_count_from_the_videos_start_and_add_up(measure):
    both = pd.concat([walk(range(10, 100)), table([(5, 5)] * 5, range(60, 65), number=2)])
    found = measure(both, bin=1.2)
    expected = [(1, 0.4, 1.2, 1), (1, 1.2, 2.4, 1), (1, 2.4, 3.6, 1), (1, 3.6, 4, 1)]
    expected.append((2, 2.4, 3.6, 5 / 30))
    np.testing.assert_allclose([(a.id, a.start, a.end, a.seen) for a in found], expected)
    assert sum(a.distance for a in found) == pytest.approx(356)


def test_one_row_or_none(measure):
    (found,) = measure(walk([3]), bin=1)
    assert (found.seen, found.distance, found.speed) == (1, 0, None)
    with pytest.warns(locus_video.LocusWarning, match="holds no object"):
        assert measure(walk()[:0]) == []


def test_the_command_measures_what_split_wrote(render, capfd):
    render("--tracks", "=1+1.csv")
    Path("zones.csv").write_text(ZONES)
    assert main(["summarize", "=1+1.csv", "--zones", "zones.csv", "--scale", "2"]) == 0
    (row,) = pd.read_csv(io.StringIO(capfd.readouterr().out)).to_dict("records")
    assert (row["file"], row["distance_cm"], row["seconds_in_left"]) == ("./=1+1.csv", 33, 0.48)
    assert (row["speed_cm_per_s"], row["seconds_in_=wedge"]) == (68.75, 0)


@pytest.mark.parametrize(
    "save",
    [
        lambda t: t.to_csv(index=False, sep=";", decimal=","),
        lambda t: t.to_csv(index=False, sep="\t"),
        lambda t: "\ufeff" + t.to_csv(index=False, lineterminator="\r\n", quoting=1),
        lambda t: "Trial 4,,\n\n" + t.to_csv(index=False) + ",,,\n\n",
        lambda t: t.iloc[::-1, ::-1].to_csv(),
        lambda t: t.rename(columns=lambda c: f" {c.replace('_', ' ').title()}").to_csv(index=False),
    ],
    ids=["semicolons", "tabs", "Excel", "title", "reordered", "headings"],
)
def test_files_as_spreadsheets_save_them(measure, save):
    expected = measure(walk(), zones="zones.csv")
    Path("t.csv").write_bytes(save(walk()).encode())
    Path("zones.csv").write_bytes(save(pd.read_csv("zones.csv")).encode())
    assert locus_video.summarize("t.csv", zones="zones.csv") == expected


HEADER = "frame,time,id,center_x,center_y,area\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "1,1,10,10,5,5,1,-1,-1,-1\n", "t.csv needs a header"),
        ("t.csv", HEADER + "0,0,1,NaN,5,9\n", "line 2: center_x is 'NaN'"),
        ("t.csv", HEADER + "0,0,1,5,5\n", "line 2: area is empty"),
        ("t.csv", HEADER + "0,0,1,5,5,5,5\n", "more cells than columns"),
        ("t.csv", HEADER + "0,0,1,5,5,9\n" * 2, "object 1 twice in frame 0"),
        ("t.csv", HEADER + "0,0,1,5,5,9\n1,0,1,5,5,9\n", "time does not advance"),
        ("zones.csv", "zone,x,y\nà,1,1\n", "not UTF-8"),
        ("zones.csv", "zone,x,y\n", "has no zones"),
        ("zones.csv", "zone,x,y\na,1,1\na,5,5\n", "needs three corners"),
        ("zones.csv", "zone,x,y,width\na,1,1,5\n", "either a radius"),
        ("zones.csv", "zone,x,y,radius\na,1,1,-5\n", "radius must be above 0"),
        ("zones.csv", "zone;x;y;radius\na;1.200;1;5\n", "decimals or thousands"),
    ],
)
def test_a_wrong_file_is_named_with_its_fault(measure, command, name, content, cause):
    measure(walk())
    Path(name).write_text(content, "cp1252")
    status, messages = command("summarize", "t.csv", "--zones", "zones.csv")
    assert (status, len(messages.splitlines())) == (1, 1)
    assert cause in messages


@pytest.mark.parametrize("option", ["--scale=0", "--bin=nan", "--bin=1e-9"])
def test_a_wrong_option_is_refused(measure, command, option):
    measure(walk())
    assert command("summarize", "t.csv", option)[0] == 2
