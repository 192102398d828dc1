"""Masks as a COCO instances file, which labelling tools such as CVAT import."""

import json
from collections.abc import Iterable
from pathlib import Path

from locus_video.media.run_lengths import RunLengths


def preamble(label: str) -> dict[str, object]:
    return {
        "info": {"description": "Made by locus-video"},
        "licenses": [],
        "categories": [{"id": 1, "name": label, "supercategory": ""}],
    }


def image(number: int, name: str, width: int, height: int) -> dict[str, object]:
    return {"id": number, "file_name": name, "width": width, "height": height}


def annotation(number: int, image_number: int, mask: RunLengths, score: float) -> dict[str, object]:
    return {
        "id": number,
        "image_id": image_number,
        "category_id": 1,
        "segmentation": mask.coco,
        "area": mask.area,
        "bbox": mask.box,
        "iscrowd": 1,  # CVAT takes run lengths for a mask only with this
        "score": round(float(score), 3),
    }


def write_coco(path: Path, label: str, masks: Iterable[tuple[str, RunLengths, float]]) -> None:
    """`masks` holds each photo's name, mask and score. An empty mask gets no annotation."""
    images, annotations = [], []
    for number, (name, mask, score) in enumerate(masks, 1):
        images.append(image(number, name, mask.width, mask.height))
        if mask.area:
            annotations.append(annotation(number, number, mask, score))
    content = preamble(label) | {"images": images, "annotations": annotations}
    path.write_text(json.dumps(content), encoding="ascii")
