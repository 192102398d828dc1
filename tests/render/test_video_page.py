"""The page about a video, and the panorama behind its paths."""

import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from conftest import colour_error, make_footage, texture

from locus_video.records import Frame, Result, TrackedObject
from locus_video.render.panorama import Panorama
from locus_video.render.report import journal
from locus_video.render.report.video import video_page

BLANK = Result(0, 0.0, 0, np.zeros((32, 32), np.uint8), (), np.eye(3))


def elements(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def journal_of(count, found_in, **fields):
    """`found_in` gives a frame's id, x and confidence; `fields` give others of its result."""
    kept, image = journal.Journal(), texture(0, (32, 32), (90, 90, 90))
    for i in range(count):
        number, x, confidence = found_in(i)
        objects = (TrackedObject(number, (0, 0, 1, 1), (x, 5), 1, confidence),)
        others = {name: value(i) for name, value in fields.items()}
        result = replace(BLANK, index=i, time=i / 10, objects=objects, **others)
        kept.note(Frame(i, i / 10, image), result)
    return kept


def test_the_page_stands_alone_and_names_stay_text(tmp_path, render, clip):
    source = tmp_path / "<script>&amp;.mp4"
    source.write_bytes(clip.video.read_bytes())
    render("--report", "page.html", source=source)
    page = Path("page.html").read_text("utf-8")
    assert "<h1>&lt;script&gt;&amp;amp;.mp4</h1>" in page
    assert "1 object in 12 frames" in page
    links = [a[key] for _, a in elements(page) for key in a.keys() & {"src", "href"}]
    assert [link[:11] for link in links] == ["data:image/"]
    path = next(a["d"] for tag, a in elements(page) if tag == "path")
    across = [float(x) for x in re.findall(r"([0-9.]+),", path)]
    assert np.diff(across) == pytest.approx([6] * 11, abs=0.3)


@pytest.mark.parametrize("pan", [0, 3])
def test_the_panorama_is_the_ground_without_the_object(pan):
    footage, panorama = make_footage(60, pan=pan), Panorama()
    for i, (image, mask) in enumerate(zip(footage.images, footage.masks, strict=True)):
        panorama.add(image, mask, footage.camera if i else np.eye(3))
    picture, from_ground = panorama.picture()
    assert from_ground == pytest.approx(np.eye(3), abs=0.01)
    assert colour_error(picture[:, 30 * pan :][:, :128], footage.grounds[30]) < 1


def test_speed_is_over_the_ground():
    followed = np.array([[1, 0, -1.9], [0, 1, 0], [0, 0, 1]])
    kept = journal_of(30, lambda i: (1, 5, 1.0), camera=lambda i: followed if i else np.eye(3))
    page = video_page(kept, "a", 30, 1)
    assert 'text-anchor="end">20<' in page
    chart = [a["d"] for tag, a in elements(page) if tag == "path"][-1]
    assert set(re.findall(r",([0-9.]+)", chart)) == {"5.0"}  # 19 of 20, from the top


def test_a_number_in_two_shots_is_drawn_on_each_ones_ground():
    kept = journal_of(20, lambda i: (1, 5 if i < 10 else 25, 1.0), shot=lambda i: i // 10)
    maps = re.findall(r'class="map".*?</svg>', video_page(kept, "a", 20, 1), re.S)
    assert [set(re.findall(r"([0-9.]+),5.0", each)) for each in maps] == [{"5.0"}, {"25.0"}]


def test_doubts_are_the_deepest_and_apart():
    dips = {20: 0.2, 21: 0.1, 22: 0.3, 150: 0.4}
    page = video_page(journal_of(200, lambda i: (1, 5, dips.get(i, 0.9))), "a", 200, 1)
    frames = re.findall(r"<b>Frame (\d+)", page)
    assert frames[:2] == ["21", "150"]
    assert len(frames) == journal.MOST_DOUBTS


def test_a_long_run_keeps_a_bounded_journal(monkeypatch):
    monkeypatch.setattr(journal, "MOST_SAMPLES", 50)
    kept = journal_of(900, lambda i: (max(i // 5, 99), i % 30, 1.0), shot=lambda i: max(i // 50, 9))
    page = video_page(kept, "a", 900, 81)
    assert len(kept.lives) <= journal.MOST_OBJECTS + 1
    assert len(kept.shots) == journal.MOST_SHOTS
    assert 25 <= len(kept.lives[99, 9].samples.items) <= 50
    assert "The 24 that were seen longest" in page


@pytest.mark.parametrize(
    "camera", [np.zeros((3, 3)), np.full((3, 3), np.nan), np.diag([1.9, 2, 1])]
)
def test_a_failed_camera_fit_still_gives_a_page(camera):
    page = video_page(journal_of(80, lambda i: (1, 5, 1.0), camera=lambda i: camera), "a", 80, 1)
    assert not any("nan" in a["d"] for tag, a in elements(page) if tag == "path")
