"""Drafts are removed even while other threads still write to them."""

import os

from locus_video.media.staging import Staging


def test_a_picture_that_lands_during_the_removal_goes_too(tmp_path, monkeypatch):
    late, rmdir = ["00001.png", "00002.png"], os.rmdir

    def write_first(*arguments, **options):
        if late:
            (draft.path / late.pop()).touch()
        rmdir(*arguments, **options)

    with Staging([], overwrite=False) as staging:
        draft = staging.folder(tmp_path / "masks")
        monkeypatch.setattr(os, "rmdir", write_first)
    assert (late, list(tmp_path.iterdir())) == ([], [])
