"""The files that a run on photos writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from locus_video.api.options import PathName, require
from locus_video.api.photos.methods import Learned
from locus_video.api.photos.results import PhotoResult
from locus_video.geometry import rescaling, size_of
from locus_video.inference.outline import full_labels
from locus_video.learning.photos.records import Finding, Portrait
from locus_video.media.coco import write_coco
from locus_video.media.file_names import printable
from locus_video.media.masks import indexed
from locus_video.media.numbered_pngs import save_png
from locus_video.media.photo_folder import PhotoFile
from locus_video.media.run_lengths import RunLengths
from locus_video.media.staging import Draft, Staging, writing
from locus_video.model.pose import Pose
from locus_video.records import Image, Mask
from locus_video.render.photos import cutout, thumbnail
from locus_video.render.report.page import data_uri
from locus_video.render.report.photos import Card, class_page, pose_note
from locus_video.render.report.shape_space import Mark, icon_of

Written = tuple[PhotoResult, Card]


@dataclass(frozen=True)
class Wanted:
    """The outputs that were named."""

    masks: PathName | None = None
    part_masks: PathName | None = None
    cutouts: PathName | None = None
    coco: PathName | None = None
    report: PathName | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            option = field.name.replace("_", "-")
            require(getattr(self, field.name) != "", f"--{option} needs a name.")
        if self.report is not None:
            require_suffix(self.report, "A report", ".html", ".htm")
        if self.coco is not None:
            require_suffix(self.coco, "A COCO file", ".json")

    @property
    def folders(self) -> list[Path]:
        return [Path(name) for name in (self.masks, self.part_masks, self.cutouts) if name]


class PhotoOutputs:
    """Claims every output at once, so that a refusal comes before the work."""

    def __init__(self, staging: Staging, photos: Sequence[PhotoFile], wanted: Wanted) -> None:
        self._photos = photos
        pngs = [photo.png for photo in photos]
        self._masks, self._part_masks, self._cutouts = (
            staging.tree(Path(name), pngs) if name else None
            for name in (wanted.masks, wanted.part_masks, wanted.cutouts)
        )
        self._coco, self._report = (
            staging.file(Path(name)) if name else None for name in (wanted.coco, wanted.report)
        )

    def write(
        self,
        photo: PhotoFile,
        image: Image,
        finding: Finding,
        portrait: Portrait,
        truth: Mask | None = None,
    ) -> Written:
        """Write one photo's own files. Any thread may call this."""
        labels = _labels(image, finding, truth)
        mask = labels > 0
        if self._masks:
            _save(self._masks, photo, PIL.Image.fromarray(mask.view(np.uint8) * np.uint8(255)))
        if self._part_masks:
            _save(self._part_masks, photo, indexed(labels))
        if self._cutouts:
            _save(self._cutouts, photo, PIL.Image.fromarray(cutout(image, labels)))
        card = Card(photo.name, finding.status, finding.confidence)
        if self._report:
            pose = displayed_pose(finding, image)
            picture = data_uri(thumbnail(image, labels, pose, finding.parts is not None))
            card = replace(card, picture=picture, note=pose_note(pose, portrait) if pose else "")
            if finding.latent is not None and mask.any():
                card = replace(card, mark=Mark(photo.name, finding.latent, icon_of(image, labels)))
        count = 0 if portrait.parts is None else portrait.parts.shape[2]
        parts = tuple(RunLengths.of(labels == number + 1) for number in range(count))
        result = PhotoResult(
            photo.name,
            finding.confidence,
            finding.status,
            RunLengths.of(mask),
            parts,
            finding.latent,
        )
        return result, card

    def finish(
        self, model: Path, learned: Learned, written: Mapping[PhotoFile, Written]
    ) -> list[PhotoResult]:
        """Write the files about all photos. Those not `written` were unreadable."""
        rows = [written.get(photo) or _unreadable(photo.name) for photo in self._photos]
        results = [result for result, _ in rows]
        if self._coco:
            masks = ((r.file, r.run_lengths, r.confidence) for r in results if r.run_lengths)
            with writing(self._coco.name):
                write_coco(self._coco.path, class_name(model), masks)
        if self._report:
            write_page(self._report, model, learned, [card for _, card in rows])
        return results


def require_suffix(name: PathName, what: str, *suffixes: str) -> None:
    """So that swapped arguments cannot replace a photo or a model."""
    require(Path(name).suffix.lower() in suffixes, f"{what} ends in {suffixes[0]}: {name}")


def class_name(model: Path) -> str:
    return printable(model.stem)


def write_page(draft: Draft, model: Path, learned: Learned, cards: Sequence[Card] = ()) -> None:
    page = class_page(
        class_name(model),
        learned.method,
        learned.file.features,
        learned.portrait,
        cards,
        learned.space,
    )
    with writing(draft.name):
        draft.path.write_text(page, encoding="utf-8")


def displayed_pose(finding: Finding, image: Image) -> Pose | None:
    if finding.pose is None:
        return None
    enlarge = rescaling(finding.piece.view.whole, size_of(image))
    return replace(finding.pose, transform=enlarge @ finding.pose.transform)


def _labels(image: Image, finding: Finding, truth: Mask | None) -> Image:
    """At full size: 0 on the background, and on the object its part's number, or 1."""
    piece = finding.piece
    if finding.parts is not None:
        piece = replace(piece, owners=piece.owners * finding.parts)
    labels = full_labels([piece], image)
    if truth is None:
        return labels
    if finding.parts is not None:  # the truth's outline is finer than the view's
        labels = np.where(labels, labels, cv2.dilate(labels, np.ones((15, 15), np.uint8)))
    return np.maximum(labels, 1) * truth


def _save(folder: Draft, photo: PhotoFile, picture: PIL.Image.Image) -> None:
    with writing(folder.name / photo.png):
        # Never the draft itself, which an interruption may just have removed.
        for subfolder in reversed(photo.png.parents[:-1]):
            (folder.path / subfolder).mkdir(exist_ok=True)
        save_png(picture, folder.path / photo.png)


def _unreadable(name: str) -> Written:
    return PhotoResult(name, 0.0, "unreadable"), Card(name, "unreadable", 0.0)
