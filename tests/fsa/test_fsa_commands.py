"""FSA as users meet it, on the sample foxes."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from conftest import Command, texture, write_pictures

import locus_video
from locus_video import LocusError, PhotoResult
from tools.datasets import SAMPLES, read_mask
from tools.metrics import jaccard

FOXES, TRUTH = SAMPLES / "foxes" / "images", SAMPLES / "foxes" / "truth"
# Learned from FOXES with --method fsa --plain --truth TRUTH.
KEPT = Path(__file__).parent / "plain-foxes-version-1.npz"
RED_ON_BLUE = (200, 70, 60), (80, 100, 150)


def foxes(folder: Path, numbers: range, source: Path = FOXES) -> Path:
    folder.mkdir()
    for number in numbers:
        shutil.copy(next(source.glob(f"fox-{number:02}.*")), folder)
    return folder


def overlap(results: list[PhotoResult]) -> float:
    truths = (read_mask(TRUTH / Path(r.file).with_suffix(".png"))[0] for r in results)
    return float(np.mean([jaccard(r.mask, t) for r, t in zip(results, truths, strict=True)]))


@pytest.fixture(scope="module")
def learned(tmp_path_factory: pytest.TempPathFactory) -> tuple[Path, list[PhotoResult]]:
    """A folder with fox.npz, its page and its part masks. Half of the photos had true masks."""
    folder = tmp_path_factory.mktemp("fsa")
    photos = foxes(folder / "photos", range(8))
    (photos / "fox-07.jpg").rename(photos / "it's & more.jpg")
    return folder, locus_video.learn(
        photos,
        folder / "fox.npz",
        method="fsa",
        features="color",
        truth=foxes(folder / "truth", range(4), TRUTH),
        report=folder / "fox.html",
        part_masks=folder / "parts",
    )


def test_each_photo_gets_parts_and_a_latent_vector(learned: tuple[Path, list[PhotoResult]]) -> None:
    folder, results = learned
    assert overlap(results[:4]) == 1
    assert overlap(results[4:7]) > 0.6
    for result in results:
        assert np.array_equal(result.part_map > 0, result.mask)
        written = PIL.Image.open(folder / "parts" / Path(result.file).with_suffix(".png"))
        assert np.array_equal(result.part_map, written)
    assert set(results[0].part_map.ravel()) == {0, 1, 2, 3}
    latents = locus_video.shape_space(folder / "fox.npz").latents
    np.testing.assert_allclose([result.latent for result in results], latents, atol=1e-5)


def test_apply_is_repeatable(learned: tuple[Path, list[PhotoResult]], tmp_path: Path) -> None:
    photos = foxes(tmp_path / "new", range(10, 13))
    first, second = (locus_video.apply(learned[0] / "fox.npz", photos) for _ in range(2))
    assert overlap(first) > 0.5
    assert first == second
    assert np.array_equal(first[0].latent, second[0].latent)


def test_the_pages(learned: tuple[Path, list[PhotoResult]], command: Command) -> None:
    assert command("inspect", learned[0] / "fox.npz", "model.html")[0] == 0
    report, alone = (p.read_text("utf-8") for p in (learned[0] / "fox.html", Path("model.html")))
    for page in (report, alone):
        assert all(words in page for words in ("Dimension 2 at -3", "sample 1", "<b>Parts</b>"))
        assert page.count("<image ") == 8
        assert "<polyline" not in page
    assert "it's" not in report


def test_samples(learned: tuple[Path, list[PhotoResult]]) -> None:
    space = locus_video.shape_space(learned[0] / "fox.npz")
    first, second = space.sample(2, seed=5)
    assert first.image.shape == (*space.size[::-1], 3)
    assert np.array_equal(first.image, space.sample(1, seed=5)[0].image)
    assert np.array_equal(first.part_map, space.part_map(first.latent))
    assert 0.5 < jaccard(first.part_map > 0, second.part_map > 0) < 1
    np.testing.assert_allclose(space.probabilities(first.latent).sum(axis=2), 1, atol=1e-4)
    for wrong in ([0], [np.nan] * space.dimensions):
        with pytest.raises(ValueError, match="finite numbers"):
            space.part_map(wrong)


def test_a_kept_model_still_segments(tmp_path: Path) -> None:
    results = locus_video.apply(KEPT, foxes(tmp_path / "foxes", range(4)))
    assert overlap(results) > 0.5
    assert results[0].part_map is None


@pytest.mark.parametrize("features", ["color", "texture"])
def test_plain_models_learn_without_masks_and_classify(tmp_path: Path, features: str) -> None:
    y, x = np.mgrid[-1:1:60j, -1:1:80j]
    balls = [np.hypot(x - shift, y) < 0.55 for shift in np.linspace(-0.15, 0.15, 6)]
    images = [
        np.where(ball[..., None], *(texture(seed, (80, 60), colour) for colour in RED_ON_BLUE))
        for seed, ball in enumerate(balls)
    ]
    (photos := tmp_path / "photos").mkdir()
    models = [tmp_path / "ball.npz", tmp_path / "fox.npz"]
    options = {"method": "fsa", "plain": True, "features": features}
    results = locus_video.learn(write_pictures(photos / "ball", images), models[0], **options)
    assert min(jaccard(r.mask, ball) for r, ball in zip(results, balls, strict=True)) > 0.75
    locus_video.learn(foxes(photos / "fox", range(4)), models[1], parts=2, **options)
    assert all(v.file.startswith(v.label) for v in locus_video.classify(photos, models))


@pytest.mark.parametrize("plain", [[], ["--plain"]])
@pytest.mark.parametrize("size", [(16, 16), (320, 16), (16, 320)])
def test_one_odd_photo(command: Command, plain: list[str], size: tuple[int, int]) -> None:
    PIL.Image.fromarray(texture(0, size, (90, 90, 90))).save("a.png")
    words = "--method", "fsa", "--features", "color", "--report", "a.html", *plain
    status, messages = command("learn", "a.png", "a.npz", *words)
    assert Path("a.npz").exists() == Path("a.html").exists() == (status == 0)
    assert status == 0 or "No object was found" in messages


@pytest.mark.parametrize("features", ["color", "dino"])
def test_a_trot_becomes_a_loop(command: Command, request, features: str) -> None:
    """The outline repeats twice in each of 1.4 strides a second."""
    if features == "dino":
        request.getfixturevalue("weights")
    words = "--features", features, "--end", "0.8", "--mask", f"0:{SAMPLES}/fox/truth/00000.png"
    video = SAMPLES / "fox" / "video.mp4"
    assert command(video, "--save-model", "trot.npz", "--method", "fsa", *words)[0] == 0
    path = locus_video.shape_space("trot.npz").latents[:, :2] @ (1, 1j)
    assert abs(np.angle(path[1:] / path[:-1]).sum()) / (2 * np.pi) == pytest.approx(2.1, abs=0.4)
    assert command("inspect", "trot.npz", "trot.html")[0] == 0
    assert "<polyline" in Path("trot.html").read_text("utf-8")
    assert command(video, "--model", "trot.npz", "--masks", "masks", "--end", "0.2")[0] == 0


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["learn", FOXES, "m.npz", "--plain"], 2, "needs --method fsa"),
        (["learn", FOXES, "m.npz", "--method=fsa", "--plain", "--features=dino"], 2, "network"),
        (["learn", FOXES, "m.npz", "--method=fsa", "--plain", "--part-masks=p"], 2, "--parts"),
        (["apply", KEPT, FOXES, "--part-masks", "p"], 1, "has no parts"),
        ([SAMPLES / "fox/video.mp4", "--masks", "m", "--method", "fsa"], 2, "--save-model"),
        ([SAMPLES / "fox/video.mp4", "--masks", "m", "--model", KEPT], 1, "without --plain"),
    ],
)
def test_refusals(command: Command, words: list[object], status: int, message: str) -> None:
    got, messages = command(*words)
    assert (got, message in messages, list(Path().iterdir())) == (status, True, [])


def test_plain_and_guided_scores_are_not_compared(learned: tuple[Path, list[PhotoResult]]) -> None:
    with pytest.raises(LocusError, match="cannot be compared"):
        locus_video.classify(FOXES, [KEPT, learned[0] / "fox.npz"])


@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda array: None,
        lambda array: array * np.nan,
        lambda array: array.astype(object),  # would need unpickling
        lambda array: array[None],
        lambda array: np.atleast_1d(array)[:0],
        lambda array: np.atleast_1d(array)[..., :1],
    ],
)
def test_damaged_models(
    learned: tuple[Path, list[PhotoResult]],
    tmp_path: Path,
    guided: bool,
    spoil: Callable[[np.ndarray], np.ndarray | None],
) -> None:
    with np.load(learned[0] / "fox.npz" if guided else KEPT) as file, np.load(KEPT) as plain:
        arrays, names = dict(file), set(plain.files) - {"header"}
    for name in sorted(names | ({"object", "part_index"} if guided else set())):
        spoiled = arrays | {name: spoil(arrays[name])}
        np.savez(tmp_path / "m.npz", **{k: v for k, v in spoiled.items() if v is not None})
        with pytest.raises(LocusError, match="damaged"):
            locus_video.shape_space(tmp_path / "m.npz")
