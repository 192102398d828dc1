"""Splits a video file, a stream or a folder of frames."""

import logging
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from fractions import Fraction
from itertools import chain, islice, takewhile
from pathlib import Path
from threading import Event

from locus_video.api.given_masks import results_from_masks
from locus_video.api.guidance import Advice, BoxHint, MaskHint, Objects, PointHint, refuse_missing
from locus_video.api.handover import hand_over
from locus_video.api.inputs import LAG, LIVE_LAG, checked_span, open_input
from locus_video.api.learned import held_back, resolved
from locus_video.api.options import (
    DEFAULT_QUALITY,
    PathName,
    Progress,
    check_learning,
    check_style,
    checked_settings,
    require,
)
from locus_video.api.outputs import (
    Outputs,
    check_data_names,
    holds_alpha,
    kind_of,
    takes_planes,
)
from locus_video.api.summary import Summary
from locus_video.errors import LocusError, LocusWarning
from locus_video.learning.video import VideoLearner, analysis_size
from locus_video.learning.video.guidance import Guidance
from locus_video.media.masks import MaskFolder
from locus_video.media.source import WHOLE, Source, size_problem
from locus_video.media.staging import Staging
from locus_video.records import Frame, Size
from locus_video.render.backdrop import Backdrop
from locus_video.render.style import DEFAULT_BACKDROP, Style, ViewName
from locus_video.render.views import Painter
from locus_video.settings import Features, Method, Settings, Term
from locus_video.stages import ahead

FRAMES_QUEUED = 2
ESTIMATES_QUEUED = 24  # the learner delivers in bursts

log = logging.getLogger("locus_video")


def split(
    input: PathName,
    output: PathName | None = None,
    *,
    view: ViewName = "layers",
    background: PathName | None = None,
    height: int | None = None,
    quality: int = DEFAULT_QUALITY,
    grow: int = 0,
    grid: bool = False,
    masks: PathName | None = None,
    tracks: PathName | None = None,
    report: PathName | None = None,
    from_masks: PathName | None = None,
    features: Features = "auto",
    objects: Objects = None,
    region: PathName | None = None,
    box: Sequence[BoxHint] = (),
    point: Sequence[PointHint] = (),
    not_: Sequence[PointHint] = (),
    mask: Sequence[MaskHint] = (),
    model: PathName | None = None,
    save_model: PathName | None = None,
    method: Method = "locus",
    start: float = 0.0,
    end: float | None = None,
    fps: float | Fraction | None = None,
    live: bool = False,
    overwrite: bool = False,
    without: Collection[Term] = (),
    progress: Progress | None = None,
    stop: Event | None = None,
) -> Summary:
    """Find the moving object in `input` and write the outputs that are named.

    The arguments are the command's options. `progress` is called, perhaps from another thread,
    with the number of frames done and an estimate of their total, if there is one. Setting `stop`
    ends the input there, and the outputs are completed.

    Raises `LocusError`, and then leaves no output behind.
    """
    require(
        any(name is not None for name in (output, masks, tracks, report, save_model)),
        "There is nothing to write. Name an output video, --masks, --tracks or --report.",
    )
    for name in (input, output, background, masks, tracks, report, from_masks, save_model):
        require(name != "", "A file name is empty.")
    check_data_names(tracks, report)
    check_style(view, background, quality, grow, grid)
    advice = Advice(objects, region, model, box, point, not_, mask)
    check_learning(bool(advice), from_masks, grid, save_model, method)
    kind = None if output is None else kind_of(output)
    settings = checked_settings(features, without, live)
    span, stop = checked_span(start, end), stop or Event()

    with ExitStack() as stack:
        source = open_input(input, span, fps, LIVE_LAG if live else LAG, stop, stack)
        settings, guidance = advice.read(settings, source.size)
        given = None if from_masks is None else MaskFolder(Path(from_masks), source.size)
        size = _pane_size(source.size, height)
        backdrop = stack.enter_context(closing(Backdrop(background or DEFAULT_BACKDROP, size)))
        inputs = [source.path, backdrop.path, given.path if given else None, *advice.files]
        staging = stack.enter_context(Staging(filter(None, inputs), overwrite))
        outputs = Outputs(source, staging, stack)
        if output is not None and kind is not None:
            has_alpha = view == "object" and background is None and holds_alpha(kind)
            style = Style(view, size, grow, has_alpha, grid, live, takes_planes(kind, size))
            painter = Painter(style, backdrop)
            outputs.add_video(Path(output), kind, painter, quality)
        if masks is not None:
            outputs.add_masks(Path(masks))
        if tracks is not None:
            outputs.add_tracks(Path(tracks))
        if report is not None:
            outputs.add_report(Path(report))
        if save_model is not None:
            outputs.add_model(Path(save_model), method)

        if given:
            _write_given(source, given, live, outputs, progress, stop, stack)
        else:
            _write_learned(source, settings, guidance, outputs, progress, stop, stack)
        outputs.finish()
        if source.is_damaged:
            used = f"used the {outputs.frames} frames that could be read"
            warnings.warn(f"{source.name} is damaged; {used}.", LocusWarning, stacklevel=2)
        staging.commit()
        return Summary(
            frames=outputs.frames,
            frames_with_object=outputs.frames_with_object,
            objects=len(outputs.object_ids),
            inpainted_share=outputs.inpainted_share,
            tone_mapped=source.is_hdr,
            damaged=source.is_damaged,
            dropped=source.dropped,
            outputs=staging.names,
        )


def _pane_size(size: Size, height: int | None) -> Size:
    if height is None:
        return size
    scaled = 2 * round(size[0] * height / size[1] / 2), height
    problem = size_problem(scaled)
    require(problem is None, f"--height {height} gives {scaled[0]}x{height}, but {problem}.")
    return scaled


def _write_given(
    source: Source,
    given: MaskFolder,
    live: bool,
    outputs: Outputs,
    progress: Progress | None,
    stop: Event,
    stack: ExitStack,
) -> None:
    first, frames = _started(source, source.size, 1, live, stop, stack)
    given.check(first.index, source.expected_frames or 0)
    _announce(source, progress)
    results = results_from_masks(frames, given)
    with source.being_read():
        hand_over(results, lambda received: outputs.write(received, progress), FRAMES_QUEUED)


def _write_learned(
    source: Source,
    settings: Settings,
    guidance: Guidance,
    outputs: Outputs,
    progress: Progress | None,
    stop: Event,
    stack: ExitStack,
) -> None:
    live = settings.live
    size = analysis_size(source.size) if source.can_be_reread and not live else source.size
    _, frames = _started(source, size, 1 if live else 2, live, stop, stack)
    learner = VideoLearner(settings, guidance)
    if guidance.hints and source.can_be_reread:
        with closing(source.frames(analysis_size(source.size))) as early:
            refuse_missing(learner.preview(early), source)
    _announce(source, progress)
    if size == source.size:
        # A second decode is impossible, or would save no memory: the learner holds these arrays.
        frames, full_size = held_back(frames)
    else:
        full_size = stack.enter_context(closing(ahead(source.frames(source.size), FRAMES_QUEUED)))
    with closing(learner.run(frames)) as estimates, source.being_read():
        hand_over(
            estimates,
            lambda received: outputs.write(resolved(received, full_size), progress),
            FRAMES_QUEUED if live else ESTIMATES_QUEUED,
        )
    outputs.finish_model(learner.eye)


def _started(
    source: Source, size: Size, fewest: int, live: bool, stop: Event, stack: ExitStack
) -> tuple[Frame, Iterator[Frame]]:
    """Begin decoding and return the first frame and all frames, unless there are too few."""
    frames = stack.enter_context(closing(source.frames(size)))
    head = list(islice(frames, fewest))
    if len(head) < fewest:
        if stop.is_set():
            raise LocusError(f"Stopped before {source.name} had shown any motion.")
        count = "only one frame, which shows no motion" if head else "no frames"
        remedy = "Give a longer video" if source.span == WHOLE else "Check --start and --end"
        where = "" if source.span == WHOLE else "That range of "
        raise LocusError(f"{where}{source.name} has {count}. {remedy}.")
    rest: Iterator[Frame] = takewhile(lambda _: not stop.is_set(), frames)
    if not live:
        rest = stack.enter_context(closing(ahead(rest, FRAMES_QUEUED)))
    return head[0], chain(head, rest)


def _announce(source: Source, progress: Progress | None) -> None:
    if source.is_hdr:
        log.info("%s is HDR and is tone-mapped to standard range.", source.name)
    if progress:
        progress(0, source.expected_frames)
