"""What a run found and wrote."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Summary:
    """`objects` counts distinct objects over the whole run.

    `inpainted_share` is the part of the objects' place in the background layer that no frame
    showed, from 0 to 1; it is 0 for views without that layer. `dropped` counts the frames of a
    real-time source that were passed over to keep up; `frames` leaves them out.
    """

    frames: int
    frames_with_object: int
    objects: int
    inpainted_share: float
    tone_mapped: bool
    damaged: bool
    dropped: int
    outputs: tuple[Path, ...]
