"""Make the README's picture from what `locus-video` writes for the sample clip."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import click
import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from locus_video.records import Image
from tools import arguments
from tools.command import run_locus_video, scratch_folder
from tools.datasets import SAMPLES, read_bgr

CAPTIONS = ("Found and tracked", "Object layer", "Background layer")
GAP = 8


def rendered_frame(view: str, index: int, options: Sequence[str]) -> Image:
    with scratch_folder() as scratch:
        output = scratch / f"{view}.mp4"
        run_locus_video(SAMPLES / "fox" / "video.mp4", output, "--view", view, *options)
        frame = next(islice(read_bgr(output), index, None), None)
    if frame is None:
        raise click.UsageError(f"the sample has no frame {index}")
    return frame[..., ::-1]


def side_by_side(panes: Sequence[Image]) -> PIL.Image.Image:
    height, width = panes[0].shape[:2]
    sheet = PIL.Image.new("RGB", (len(panes) * (width + GAP) - GAP, height), "white")
    pen, font = ImageDraw.Draw(sheet, "RGBA"), ImageFont.load_default(26)
    for place, (pane, caption) in enumerate(zip(panes, CAPTIONS, strict=True)):
        left = place * (width + GAP)
        sheet.paste(PIL.Image.fromarray(pane), (left, 0))
        label = (left + 12, 12, left + 36 + font.getlength(caption), 54)
        pen.rounded_rectangle(label, radius=8, fill=(0, 0, 0, 150))
        pen.text((left + 24, 33), caption, fill="white", font=font, anchor="lm")
    return sheet


@click.command(help=__doc__)
@click.option("--frame", type=click.IntRange(min=0), default=45, show_default=True)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default=SAMPLES.parent / "docs" / "result.jpg",
    show_default="docs/result.jpg",
)
@arguments.passed_on
def main(frame: int, output: Path, options: tuple[str, ...]) -> None:
    overlay = rendered_frame("overlay", frame, options)
    layers = np.hsplit(rendered_frame("layers", frame, options), 2)
    output.parent.mkdir(parents=True, exist_ok=True)
    side_by_side([overlay, *layers]).save(output, quality=88, subsampling=0)
    click.echo(f"wrote {output}")


if __name__ == "__main__":
    main()
