"""The learner, on classes whose masks, poses and parts are known."""

from collections.abc import Iterable, Sequence

import numpy as np
import pytest
from conftest import texture
from drawn_classes import BOOTS, NEW_BOOTS, SIZE, Drawn

from locus_video import stages
from locus_video.features.looks import Eye
from locus_video.geometry import apply, resample
from locus_video.inference.outline import full_labels
from locus_video.inference.transform import search
from locus_video.learning.photos.alignment import facings
from locus_video.learning.photos.finder import ClassFinder
from locus_video.learning.photos.learner import learn_class
from locus_video.learning.photos.pieces import OTHER, SUBJECT, owners_of
from locus_video.learning.photos.records import Example, Finding, NothingFound
from locus_video.learning.photos.registration import Posed, Registration
from locus_video.media.photos import read_photo
from locus_video.model.class_model import ClassModel
from locus_video.model.pose import Pose
from locus_video.model.shape import INSIDE, Template, mean_of, observe
from locus_video.model.signature import Signature
from locus_video.records import Image, Mask
from tools.datasets import SAMPLES, list_photos, read_mask
from tools.metrics import jaccard

Learned = tuple[ClassModel, list[Finding]]
EYE = Eye("color")


def mask_of(finding: Finding, image: Image) -> Mask:
    return full_labels([finding.piece], image) > 0


def overlaps(findings: Iterable[Finding], drawings: Sequence[Drawn]) -> list[float]:
    return [jaccard(mask_of(f, d.image), d.mask) for f, d in zip(findings, drawings, strict=True)]


@pytest.fixture(scope="module")
def boots() -> Learned:
    return learn_class([drawn.example for drawn in BOOTS], EYE, parts=2)


def test_masks_need_no_labels(boots: Learned) -> None:
    assert min(overlaps(boots[1], BOOTS)) > 0.9
    assert {finding.status for finding in boots[1]} == {"ok"}


def test_texture_features() -> None:
    _, findings = learn_class([drawn.example for drawn in BOOTS[:5]], Eye("texture"))
    assert min(overlaps(findings, BOOTS[:5])) > 0.85


def test_mirrors_are_inferred(boots: Learned) -> None:
    assert [f.pose.transform[0, 0] < 0 for f in boots[1]] == [d.mirrored for d in BOOTS]


def test_applying_leaves_the_model_unchanged(boots: Learned) -> None:
    before = {name: array.copy() for name, array in boots[0].to_file().arrays.items()}
    findings = map(ClassFinder(boots[0], EYE).find, (drawn.example for drawn in NEW_BOOTS))
    assert min(overlaps(findings, NEW_BOOTS)) > 0.9
    assert all((before[name] == array).all() for name, array in boots[0].to_file().arrays.items())


def test_registration_takes_corners_to_corners(boots: Learned) -> None:
    posed = [Posed(d.image, d.mask, f.pose) for d, f in zip(BOOTS, boots[1], strict=True)]
    for drawn, target in zip(BOOTS, posed, strict=True):
        registration = Registration(posed[0], target)
        errors = np.linalg.norm(registration.map(BOOTS[0].corners) - drawn.corners, axis=1)
        assert errors.mean() < 3
        assert jaccard(registration.redraw()[..., 3] > 127, drawn.mask) > 0.88


def test_parts_are_the_same_in_every_photo(boots: Learned) -> None:
    found = set()
    for drawn, finding in zip(BOOTS, boots[1], strict=True):
        places = np.array([drawn.corners[[0, 0, 1, 2]], drawn.corners[[3, 4, 4, 5]]]).mean(axis=1)
        x, y = apply(np.linalg.inv(finding.piece.view.placement), places).astype(int).T
        found.add(tuple(finding.parts[y, x]))
    assert found in ({(1, 2)}, {(2, 1)})


def test_threads_do_not_change_the_model(boots: Learned, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(stages, "WORKERS", 1)
    again = learn_class([drawn.example for drawn in BOOTS], EYE, parts=2)[0].to_file().arrays
    assert all((again[name] == array).all() for name, array in boots[0].to_file().arrays.items())


def test_given_masks_choose_the_class() -> None:
    """They mark only the boots' feet, which nobody would take for the object unasked."""
    feet = [d.mask & (np.arange(SIZE[1]) > d.corners[[0, 4], 1].mean())[:, None] for d in BOOTS]
    told = [Example.of(d.image, foot) for d, foot in zip(BOOTS[:6], feet, strict=False)]
    model, findings = learn_class([*told, BOOTS[6].example], EYE)
    rows, columns = np.nonzero(mean_of(model.sums, INSIDE) > 0.5)
    assert np.ptp(columns) > 1.5 * np.ptp(rows)  # a whole boot is as tall as it is long
    assert jaccard(mask_of(findings[0], BOOTS[0].image), feet[0]) > 0.97


def test_a_photo_without_the_class_is_flagged_and_harmless() -> None:
    empty = Example.of(texture(7, SIZE, (90, 110, 100)))
    _, findings = learn_class([*(drawn.example for drawn in BOOTS[:5]), empty], EYE)
    assert [finding.status == "ok" for finding in findings] == [True] * 5 + [False]
    assert min(overlaps(findings[:5], BOOTS[:5])) > 0.9


def test_one_photo_is_enough() -> None:
    assert overlaps(learn_class([BOOTS[0].example], EYE, parts=3)[1], BOOTS[:1])[0] > 0.85


def test_blank_photos_have_no_class() -> None:
    with pytest.raises(NothingFound):
        learn_class([Example.of(np.full((60, 80, 3), 128, np.uint8))] * 2, EYE)


@pytest.mark.usefixtures("weights")
def test_network_features_find_the_foxes_and_not_a_boot() -> None:
    paths = list_photos(SAMPLES / "foxes" / "images")[:6]
    examples = [Example.of(read_photo(path)) for path in paths]
    _, findings = learn_class([*examples, BOOTS[0].example], Eye("dino"))
    assert [finding.status for finding in findings] == ["ok"] * 6 + ["absent"]
    for path, example, finding in zip(paths, examples, findings, strict=False):
        truth, _ = read_mask(SAMPLES / "foxes" / "truth" / f"{path.stem}.png")
        assert jaccard(mask_of(finding, example.image), truth) > 0.8


@pytest.mark.parametrize("drawn", BOOTS[1:4])
def test_cold_search_recovers_place_scale_and_mirror(drawn: Drawn) -> None:
    def observed(mask: Mask) -> np.ndarray:
        return observe(mask.astype(np.float32), np.zeros(mask.shape, np.float32))

    first = BOOTS[0]
    pose = Pose.around((*first.corners.min(axis=0), *first.corners.max(axis=0)))
    sums = resample(observed(first.mask), pose.transform, pose.size)
    matrix, _ = search(Template.of(10 * sums, 1.0, 0.0).gains, observed(drawn.mask), 0.6)
    moved = apply(matrix @ np.linalg.inv(pose.transform), first.corners)
    assert np.abs(moved - drawn.corners).max() < 2


def test_facings_follow_the_majority() -> None:
    wedge = np.tri(20, dtype=np.float32)
    assert facings([wedge[:, ::-1], wedge, wedge]).tolist() == [-1, 1, 1]
    assert facings([1 - 0.05 * wedge[:, ::-1], 1 - 0.05 * wedge]).tolist() == [1, 1]


def test_pieces() -> None:
    mask = np.zeros((60, 200), bool)
    mask[:50, :50] = mask[:5, 58:62] = mask[:40, 100:140] = mask[:5, 190:] = True
    assert owners_of(mask, None, 0.15)[0, [0, 60, 120, 195]].tolist() == [
        SUBJECT,
        SUBJECT,
        OTHER,
        0,
    ]
    assert owners_of(mask, np.ones(mask.shape), 0.15)[0, 195] == SUBJECT


def test_a_signature_ignores_strangers() -> None:
    ours, stranger = np.eye(2, dtype=np.float32)
    assert Signature.of([ours] * 5 + [stranger] * 2).likeness(stranger) == 0
