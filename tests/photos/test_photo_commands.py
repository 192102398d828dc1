"""learn, apply, classify, inspect and redraw, as a user calls them."""

import csv
import io
import os
import shutil
from collections.abc import Callable
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from drawn_classes import BOOTS, CROSSES, NEW_BOOTS, NEW_CROSSES, write_class
from pycocotools.coco import COCO

import locus_video
from locus_video.api.photos import learn as learning
from locus_video.cli import main
from tools.metrics import jaccard

Run = Callable[..., tuple[int, list[list[str]], str]]
COLOR = "--features", "color"


@pytest.fixture(scope="module")
def models(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("models")
    for name, drawings, parts in (("boot", BOOTS, 2), ("cross", CROSSES, 0)):
        photos = write_class(folder / name, drawings)
        locus_video.learn(photos, folder / f"{name}.npz", features="color", parts=parts)
    locus_video.learn(folder / "boot" / "0.png", folder / "grain.npz", features="texture")
    return folder


@pytest.fixture
def run(
    models: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capfd: pytest.CaptureFixture[str]
) -> Run:
    """In a folder with the models and `photos/`. Gives the status, the CSV and the messages."""
    monkeypatch.chdir(tmp_path)
    write_class(Path("photos"), NEW_BOOTS)
    for model in models.glob("*.npz"):
        shutil.copy(model, tmp_path)

    def call(*words: str) -> tuple[int, list[list[str]], str]:
        capfd.readouterr()
        status = main([*words, "--quiet"])
        out, err = capfd.readouterr()
        return status, list(csv.reader(io.StringIO(out))), err

    return call


def pixels(path: str) -> np.ndarray:
    with PIL.Image.open(path) as picture:
        return np.array(picture)


def everything() -> dict[Path, bytes | None]:
    return {path: path.read_bytes() if path.is_file() else None for path in Path().rglob("*")}


class Page(HTMLParser):
    def __init__(self, path: str) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict[str, str | None]]] = []
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.pictures = [attributes for tag, attributes in self.tags if tag == "img"]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, dict(attrs)))


def test_learn_names_and_skips_what_it_cannot_read(run: Run) -> None:
    write_class(Path("photos/day 2"), BOOTS[:1])
    Path("photos/broken.jpg").write_text("no photo")
    Path("photos/notes.txt").write_text("a stray")
    status, rows, messages = run("learn", "photos", "m.npz", "--masks", "masks", *COLOR)
    assert status == 0
    assert rows[0] == ["file", "confidence", "status"]
    assert {row[0]: row[2] for row in rows[1:]} == {
        **dict.fromkeys(["0.png", "1.png", "2.png", "day 2/0.png"], "ok"),
        "broken.jpg": "unreadable",
    }
    assert messages.startswith("warning: ") and messages.count("broken.jpg") == 1
    mask = pixels("masks/day 2/0.png")
    assert np.unique(mask).tolist() == [0, 255]
    assert jaccard(mask > 0, BOOTS[0].mask) > 0.85


def test_photos_past_those_studied_are_segmented(run: Run, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(learning, "MOST_STUDIED", 2)
    steps: list[int] = []
    results = locus_video.learn(
        "photos", "m.npz", features="color", progress=lambda done, _: steps.append(done)
    )
    assert min(jaccard(r.mask, d.mask) for r, d in zip(results, NEW_BOOTS, strict=True)) > 0.85
    assert steps == sorted(steps) and steps[-1] == 3


def test_a_true_mask_is_kept_exactly(run: Run) -> None:
    Path("truth").mkdir()
    PIL.Image.fromarray(NEW_BOOTS[1].mask).save("truth/1.png")
    assert run("learn", "photos", "m.npz", "--truth", "truth", "--masks", "masks", *COLOR)[0] == 0
    assert ((pixels("masks/1.png") > 0) == NEW_BOOTS[1].mask).all()


def test_all_outputs_of_apply_agree(run: Run) -> None:
    PIL.Image.fromarray(NEW_BOOTS[0].image).resize((1280, 960)).save("photos/large.jpg")
    PIL.Image.new("RGB", (90, 70), "grey").save("photos/blank.jpg")
    outputs = "--masks masks --coco coco.json --cutouts cutouts --part-masks parts"
    status, rows, _ = run("apply", "boot.npz", "photos", *outputs.split())
    assert status == 0
    assert ["blank.jpg", "0.000", "absent"] in rows
    coco = COCO("coco.json")
    assert [category["name"] for category in coco.cats.values()] == ["boot"]
    assert (len(coco.imgs), len(coco.anns)) == (5, 4)
    for annotation in coco.anns.values():
        name = Path(coco.imgs[annotation["image_id"]]["file_name"]).with_suffix(".png")
        mask, parts = pixels(f"masks/{name}") > 0, pixels(f"parts/{name}")
        assert (coco.annToMask(annotation) == mask).all() and annotation["area"] == mask.sum()
        assert ((parts > 0) == mask).all() and parts.max() == 2
        assert jaccard(pixels(f"cutouts/{name}")[..., 3] > 127, mask) > 0.9
    assert pixels("masks/large.png").shape == (960, 1280)
    assert not pixels("cutouts/blank.png").any()


def test_names_stay_text(run: Run) -> None:
    names = ['"><script>alert(1)<.png', "=1+1.png", os.fsdecode(b"caf\xe9.png")]
    for number, name in enumerate(names):
        Path(f"photos/{number}.png").rename(Path("photos", name))
    PIL.Image.new("RGB", (90, 70), "grey").save("photos/last.jpg")
    _, rows, _ = run("apply", "boot.npz", "photos", "--report", "r.html", "--coco", "c.json")
    assert {row[0] for row in rows[1:]} == {names[0], "./=1+1.png", "caf\\xe9.png", "last.jpg"}
    page = Page("r.html")
    assert "script" not in dict(page.tags)
    assert all(picture["src"].startswith("data:image/") for picture in page.pictures)
    labels = [picture["alt"] for picture in page.pictures]
    assert labels[:4] == ["Shape", "Edges", "Parts", "last.jpg"] and names[0] in labels


def test_classify(run: Run) -> None:
    write_class(Path("photos/cross"), NEW_CROSSES)
    Path("photos/empty.png").touch()
    words = "classify photos --model boot.npz --model cross.npz --masks masks"
    status, rows, _ = run(*words.split())
    assert status == 0
    assert [row[1] for row in rows] == ["label", *["boot"] * 3, *["cross"] * 3, ""]
    assert jaccard(pixels("masks/cross/0.png") > 0, NEW_CROSSES[0].mask) > 0.85


def test_inspect_and_redraw(run: Run) -> None:
    assert run("inspect", "cross.npz", "page.html")[0] == 0
    assert [picture["alt"] for picture in Page("page.html").pictures] == ["Shape", "Edges"]
    assert run("redraw", "boot.npz", "photos/0.png", "photos/2.png", "out.png")[0] == 0
    assert jaccard(pixels("out.png")[..., 3] > 127, NEW_BOOTS[2].mask) > 0.85


def test_overwriting_replaces_only_our_own_masks(run: Run) -> None:
    words = "apply", "boot.npz", "photos", "--masks", "photos/masks"
    assert run(*words)[0] == 0
    Path("photos/masks/notes.txt").write_text("mine")
    before = everything()
    assert "--overwrite" in run(*words)[2]
    assert run(*words, "--overwrite")[0] == 0
    assert everything() == before


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("learn gone m.npz", 1, "not a photo or a folder"),
        ("learn photos boot.npz", 1, "already exists"),
        ("learn photos photos/0.png --overwrite", 2, "ends in .npz"),
        ("learn photos m.npz --parts 99", 2, "--parts"),
        ("learn photos m.npz --part-masks parts", 2, "needs --parts"),
        ("learn photos m.npz --truth broken", 1, "holds no mask"),
        ("learn photos m.npz --truth small --masks masks", 1, "but its photo is"),
        ("learn broken m.npz --masks masks", 1, "a.jpg"),
        ("learn small m.npz --masks masks --features color", 1, "No object"),
        ("apply photos/0.png photos", 1, "not a locus-video model"),
        ("apply boot.npz photos --masks photos --overwrite", 1, "also an input"),
        ("apply boot.npz photos/0.png --cutouts photos --overwrite", 1, "also an input"),
        ("apply boot.npz photos --masks small --overwrite", 1, "did not write"),
        ("apply boot.npz photos --masks out --cutouts out", 1, "two outputs"),
        ("apply boot.npz photos --masks masks --report gone/r.html", 1, "does not exist"),
        ("apply cross.npz photos --part-masks parts", 1, "has no parts"),
        ("classify photos --model boot.npz", 2, "twice"),
        ("classify photos --model boot.npz --model ./boot.npz", 2, "own name"),
        ("classify photos --model boot.npz --model grain.npz", 1, "cannot be compared"),
        ("inspect boot.npz cross.npz --overwrite", 2, "ends in .html"),
        ("redraw boot.npz photos/0.png small/0.png out.png", 1, "no pose"),
        ("redraw boot.npz photos/0.png photos/1.png photos/1.png --overwrite", 1, "also an input"),
    ],
)
def test_refusals_leave_nothing(run: Run, words: str, status: int, cause: str) -> None:
    for folder in ("broken", "small"):
        Path(folder).mkdir()
    Path("broken/a.jpg").write_text("no photo")
    PIL.Image.new("L", (40, 30)).save("small/0.png")
    before = everything()
    found, rows, messages = run(*words.split())
    assert (found, rows) == (status, [])
    assert cause in messages and len(messages.splitlines()) <= 2
    assert everything() == before
