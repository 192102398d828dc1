import numpy as np
import PIL.Image
import pytest

from locus_video.media.masks import PALETTE, MaskFolder, write_mask

LABELS = np.repeat(np.array([[0, 1, 2, 0]], np.uint8), 3, axis=0)
ON = (LABELS > 0).astype(np.uint8)


def test_masks_are_indexed_with_the_davis_palette(tmp_path):
    write_mask(tmp_path, 7, LABELS)
    with PIL.Image.open(tmp_path / "00007.png") as picture:
        assert picture.mode == "P"
        assert picture.getpalette()[:12] == [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]
    np.testing.assert_array_equal(MaskFolder(tmp_path, (4, 3)).read(7), LABELS)


@pytest.mark.parametrize(
    ("saved", "labels"),
    [
        (LABELS, LABELS),
        (PALETTE[LABELS], LABELS),
        (255 * ON, ON),
        (ON.astype(bool), ON),
        (65535 * ON.astype(np.uint16), ON),
        (np.dstack([255 * ON] * 3), ON),
        (np.dstack([0 * ON] * 3 + [255 * ON]), ON),
    ],
    ids=["numbers", "colours", "white", "bits", "deep", "rgb", "alpha"],
)
def test_what_an_image_editor_saves_is_understood(tmp_path, saved, labels):
    PIL.Image.fromarray(saved).save(tmp_path / "00000.png")
    np.testing.assert_array_equal(MaskFolder(tmp_path, (4, 3)).read(0), labels)
