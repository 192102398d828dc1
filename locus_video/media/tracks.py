"""Tracks as CSV: a row per frame and object."""

from collections.abc import Iterator

from locus_video.records import Result

HEADER = "frame,time,id,x,y,width,height,center_x,center_y,area,confidence\n"


def track_rows(result: Result) -> Iterator[str]:
    for found in result.objects:
        x, y, width, height = found.box
        yield (
            f"{result.index},{result.time:.6f},{found.id},{x},{y},{width},{height},"
            f"{found.center[0]:.2f},{found.center[1]:.2f},{found.area},{found.confidence:.3f}\n"
        )
