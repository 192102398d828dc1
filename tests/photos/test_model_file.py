"""The model file: old versions load, and bad ones are refused in a line."""

import io
import json
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from drawn_classes import NEW_BOOTS, write_class

import locus_video
from locus_video.errors import LocusError
from locus_video.model.class_model import ClassModel
from locus_video.model.file import MOST_BYTES, VERSION
from tools.metrics import jaccard

# Each was learned from drawn_classes.BOOTS, with `--features color --parts 2`, and then
# had its maps rounded to keep the file small.
KEPT = Path(__file__).parent / "models"
CURRENT = KEPT / f"version-{VERSION}.npz"


def changed(folder: Path, header: dict[str, object] | None = None, **arrays: object) -> Path:
    with np.load(CURRENT) as file:
        content = dict(file)
    content["header"] = json.dumps(json.loads(content["header"].item()) | (header or {}))
    np.savez(folder / "m.npz", **{k: v for k, v in (content | arrays).items() if v is not None})
    return folder / "m.npz"


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_version_still_segments(tmp_path: Path, version: int) -> None:
    results = locus_video.apply(KEPT / f"version-{version}.npz", write_class(tmp_path, NEW_BOOTS))
    assert min(jaccard(r.mask, d.mask) for r, d in zip(results, NEW_BOOTS, strict=True)) > 0.85


def test_saving_keeps_every_array(tmp_path: Path) -> None:
    ClassModel.load(CURRENT).to_file().write(tmp_path / "m.npz")
    with np.load(CURRENT) as before, np.load(tmp_path / "m.npz") as after:
        assert before.files == after.files
        assert all(np.array_equal(before[name], after[name]) for name in before.files)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ({"version": VERSION + 1}, "newer"),
        ({"features": "sonar"}, "newer"),
        ({"recipe": "color 0"}, "other color features"),
        ({"format": "weights"}, "not a locus-video model"),
        ({"version": "one"}, "damaged"),
    ],
)
def test_headers(tmp_path: Path, header: dict[str, object], words: str) -> None:
    with pytest.raises(LocusError, match=words):
        ClassModel.load(changed(tmp_path, header))


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("appearance", lambda array: None),
        ("appearance", lambda array: array[:-1]),
        ("appearance", lambda array: array * np.nan),
        ("appearance", lambda array: array.astype(object)),  # would need unpickling
        ("object", lambda array: -array),
        ("object", lambda array: array[..., ::-1]),
        ("object", lambda array: array[1:]),
        ("background", lambda array: array[:0]),
        ("usual_scale", lambda array: array * 0),
        ("part_index", lambda array: array[..., :1]),
    ],
)
def test_arrays(tmp_path: Path, name: str, spoil: Callable[[np.ndarray], object]) -> None:
    with np.load(CURRENT) as file:
        path = changed(tmp_path, **{name: spoil(file[name])})
    with pytest.raises(LocusError, match="damaged"):
        ClassModel.load(path)


def test_foreign_and_missing_files(tmp_path: Path) -> None:
    np.savez(tmp_path / "other.npz", weights=np.ones(3))
    (tmp_path / "text.npz").write_text("hello")
    for name in ("other.npz", "text.npz", "."):
        with pytest.raises(LocusError, match="not a locus-video model"):
            ClassModel.load(tmp_path / name)
    with pytest.raises(LocusError, match="Cannot read"):
        ClassModel.load(tmp_path / "gone.npz")


def test_sizes_are_checked_before_unpacking(tmp_path: Path) -> None:
    claim = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(claim, header)
    for content, words in ((bytes(MOST_BYTES), "too large"), (claim.getvalue(), "damaged")):
        with zipfile.ZipFile(changed(tmp_path), "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("more.npy", content)
        with pytest.raises(LocusError, match=words):
            ClassModel.load(tmp_path / "m.npz")


def test_damage_anywhere_is_refused_or_harmless(tmp_path: Path) -> None:
    data, path = CURRENT.read_bytes(), tmp_path / "m.npz"
    whole, harmless = ClassModel.load(CURRENT).to_file().arrays, 0
    for place in [*range(0, 400, 3), *range(400, len(data), 9973), *range(-600, 0, 3)]:
        spoiled = bytearray(data)
        spoiled[place] ^= 0x5A
        for content in (spoiled, data[:place]):
            path.write_bytes(content)
            with suppress(LocusError):
                arrays = ClassModel.load(path).to_file().arrays
                assert all(np.array_equal(array, whole[name]) for name, array in arrays.items())
                harmless += 1
    assert harmless  # such as a member's date
