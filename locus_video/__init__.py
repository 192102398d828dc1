"""Find, cut out and track the moving object in a video."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from locus_video.api.activity import Activity as Activity
    from locus_video.api.activity import summarize as summarize
    from locus_video.api.arrays import segment as segment
    from locus_video.api.batch.records import Outcome as Outcome
    from locus_video.api.batch.run import batch as batch
    from locus_video.api.options import OptionError as OptionError
    from locus_video.api.photos.apply import apply as apply
    from locus_video.api.photos.classify import classify as classify
    from locus_video.api.photos.inspect import inspect as inspect
    from locus_video.api.photos.learn import learn as learn
    from locus_video.api.photos.register import redraw as redraw
    from locus_video.api.photos.register import register as register
    from locus_video.api.photos.results import PhotoResult as PhotoResult
    from locus_video.api.photos.results import Verdict as Verdict
    from locus_video.api.photos.shapes import shape_space as shape_space
    from locus_video.api.summary import Summary as Summary
    from locus_video.api.video import split as split
    from locus_video.errors import LocusError as LocusError
    from locus_video.errors import LocusWarning as LocusWarning
    from locus_video.fsa.space import Sample as Sample
    from locus_video.fsa.space import ShapeSpace as ShapeSpace
    from locus_video.learning.photos.registration import Registration as Registration
    from locus_video.records import Result as Result
    from locus_video.records import TrackedObject as TrackedObject

# Imported on first use, so that `--help` need not wait for NumPy, FFmpeg and numba.
_HOMES = {
    "Activity": "api.activity",
    "LocusError": "errors",
    "LocusWarning": "errors",
    "OptionError": "api.options",
    "Outcome": "api.batch.records",
    "PhotoResult": "api.photos.results",
    "Registration": "learning.photos.registration",
    "Result": "records",
    "Sample": "fsa.space",
    "ShapeSpace": "fsa.space",
    "Summary": "api.summary",
    "TrackedObject": "records",
    "Verdict": "api.photos.results",
    "apply": "api.photos.apply",
    "batch": "api.batch.run",
    "classify": "api.photos.classify",
    "inspect": "api.photos.inspect",
    "learn": "api.photos.learn",
    "redraw": "api.photos.register",
    "register": "api.photos.register",
    "segment": "api.arrays",
    "shape_space": "api.photos.shapes",
    "split": "api.video",
    "summarize": "api.activity",
}

if not TYPE_CHECKING:  # a checker would let any name through
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
