"""Learns a class from photos: every pass sweeps each photo, then refits what they share."""

from collections.abc import Callable, Iterable
from functools import partial, reduce

import numpy as np

from locus_video.features.looks import Eye, Look, token_depth
from locus_video.learning.photos.alignment import align
from locus_video.learning.photos.balance import balance_for
from locus_video.learning.photos.confidence import UNCERTAIN, confidence_in
from locus_video.learning.photos.division import learn_parts
from locus_video.learning.photos.finder import ClassFinder, capped, template_of
from locus_video.learning.photos.records import Example, Finding, NothingFound
from locus_video.learning.photos.seed import first_appearance
from locus_video.learning.photos.study import Study
from locus_video.model.appearance import Appearance
from locus_video.model.class_model import ClassModel
from locus_video.model.layout import SCALES, Layout
from locus_video.model.shape import SEEN
from locus_video.model.signature import Signature
from locus_video.records import Floats
from locus_video.settings import Settings
from locus_video.stages import side_by_side

Target = tuple[Look, Floats, float]  # with its patches' shares of object, and its weight

NEWTON_STEPS = 2  # while the masks change much; one keeps up with them after that
GUESSES_WORTH = 0.25  # of the true masks' weight, for all other masks together
PLACINGS = 2  # searches by layout before each cold pass
PATCHES_PER_PASS = 60  # the network's work that takes as long as a sweep, for progress


def learn_class(
    examples: Iterable[Example],
    eye: Eye,
    settings: Settings | None = None,
    parts: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[ClassModel, list[Finding]]:
    """The class that `examples` share, and what it finds in each. All are held in memory.

    `progress` is told the share of the work that is done. Raises NothingFound.
    """
    learner = _Learner(list(examples), eye, settings or Settings(), progress)
    model = learner.learn(parts)
    return model, list(side_by_side(ClassFinder(model, eye, settings).conclude, learner.studies))


class _Learner:
    """Within a pass the shared state is fixed, so the result does not depend on the threads."""

    def __init__(
        self,
        examples: list[Example],
        eye: Eye,
        settings: Settings,
        progress: Callable[[float], None],
    ) -> None:
        self._eye, self._progress = eye, progress
        self._balance = balance = balance_for(eye.features, settings)
        self._wide_cost = balance.wide[0] / PATCHES_PER_PASS if balance.semantic else 1
        self._close_cost = balance.close[0] / PATCHES_PER_PASS if balance.close else 0
        passes = balance.first_passes + balance.cold_passes + balance.warm_passes + 1
        self._done, self._total = 0.0, len(examples) * (self._wide_cost + self._close_cost + passes)
        self.studies: list[Study] = []
        for study in side_by_side(partial(Study, eye=eye, balance=balance), examples):
            self.studies.append(study)
            self._advance(self._wide_cost)
        self._members = self.studies  # those that are believed to hold the class
        self._appearance = self._first_appearance()

    def learn(self, parts: int) -> ClassModel:
        balance = self._balance
        for _ in range(balance.first_passes):
            self._pass(lambda study: study.segment(self._appearance))
        if balance.close:
            self._pass(lambda study: study.look_closer(self._appearance), self._close_cost)
        align(self._members, balance.grid_pixels)
        self._shaped_pass()
        for _ in range(balance.cold_passes):
            self._shaped_pass(cold=True)
        for _ in range(balance.warm_passes):
            self._shaped_pass()
        posed = [study for study in self._members if study.pose]
        template = template_of(self._sums(), balance)
        divided = learn_parts(posed, template, parts, balance) if parts else None
        return ClassModel(
            self._eye.features,
            self._appearance,
            self._sums(),
            self._background(),
            self._signature,
            None if balance.semantic else _mean_layout(self._layouts().values()),
            divided,
        )

    def _pass(self, work: Callable[[Study], None], cost: float = 1) -> None:
        for _ in side_by_side(work, self.studies):
            self._advance(cost)
        self._choose_members()
        self._teach()

    def _shaped_pass(self, cold: bool = False) -> None:
        """Each photo meets the class as the others make it, so that it cannot confirm itself."""
        sums, background, members = self._sums(), self._background(), set(self._members)
        for _ in range(PLACINGS if cold and not self._balance.semantic else 0):
            self._place()

        def sweep(study: Study) -> None:
            others = sums
            if study in members and study.sums is not None and sums[..., SEEN].max() > 1:
                others = np.maximum(sums - study.sums, 0)
            if cold and self._balance.semantic:
                study.pose = None
            study.segment(self._appearance, template_of(others, self._balance), background)

        self._pass(sweep)

    def _place(self) -> None:
        own = self._layouts()
        every = _mean_layout(own.values())

        def place(study: Study) -> float:
            share = own[study].mean / len(own) if study in own and len(own) > 1 else 0
            return study.place(Layout(every.mean - share, every.scale))

        list(side_by_side(place, self.studies))

    def _layouts(self) -> dict[Study, Layout]:
        return {study: study.layout(study.pose) for study in self._members if study.pose}

    def _sums(self) -> Floats:
        sums = [study.sums for study in self._members if study.sums is not None]
        if not sums:
            raise NothingFound
        return sum(sums[1:], sums[0].copy())

    def _background(self) -> Floats:
        return capped(np.sum([study.background_sums() for study in self._members], axis=0))

    def _choose_members(self) -> None:
        """The class is what most photos show. Those far less like it teach nothing."""
        found = [study for study in self.studies if study.subject.any()]
        if not found:
            raise NothingFound
        self._signature = Signature.of([study.description() for study in found])
        confidences = [confidence_in(study, self._signature) for study in found]
        least = UNCERTAIN * np.median(confidences)
        self._members = [s for s, c in zip(found, confidences, strict=True) if c >= least]

    def _first_appearance(self) -> Appearance:
        if not self._balance.semantic:
            return Appearance(np.zeros(token_depth(self._eye.features) + 1, np.float32))
        looks = [study.glance.look for study in self.studies]
        known = [
            None if (truth := study.truth()) is None else look.pool(truth, study.view)
            for study, look in zip(self.studies, looks, strict=True)
        ]
        return first_appearance(looks, known)

    def _teach(self) -> None:
        """Refit the appearance to the masks. True ones, even if empty, outweigh the guesses."""
        told = [study for study in self.studies if study.is_told]
        guessed = [study for study in self._members if not study.is_told]
        semantic, doubt = self._balance.semantic, 1.0
        if semantic and told and guessed:  # a few photos' colours would say little of the others'
            doubt = min(doubt, GUESSES_WORTH * len(told) / len(guessed))
        targets = [
            (look, shares, 1.0 if study.is_told else doubt)
            for study in told + guessed
            for look, shares in study.targets()
        ]
        appearance = self._appearance if semantic else self._first_appearance()
        is_warm = semantic and any(study.pose for study in told + guessed)
        for _ in range(1 if is_warm else NEWTON_STEPS):
            appearance = _newton_step(appearance, targets, self._balance.ridge)
        if not semantic:  # a weak rule is mostly its intercept, and the shape says that better
            share = np.clip(np.mean([shares.mean() for _, shares, _ in targets]), 0.01, 0.99)
            appearance.weights[-1] -= np.log(share / (1 - share))
        self._appearance = appearance

    def _advance(self, cost: float) -> None:
        self._done += cost
        self._progress(self._done / self._total)


def _newton_step(start: Appearance, targets: list[Target], ridge: float) -> Appearance:
    def lesson(target: Target) -> Floats:
        look, shares, weight = target
        return weight * start.lesson(look, shares)

    lessons = reduce(np.add, side_by_side(lesson, targets))
    return Appearance.taught(lessons, ridge * sum(weight for _, _, weight in targets))


def _mean_layout(layouts: Iterable[Layout]) -> Layout:
    means, scales = zip(*((layout.mean, layout.scale) for layout in layouts), strict=True)
    return Layout(np.mean(means, axis=0), float(np.median(scales).clip(*SCALES)))
