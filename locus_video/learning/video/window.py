"""The key frames that the scout holds, and how each one's pixels lead to its neighbours'."""

from collections.abc import Callable, Iterator
from itertools import accumulate

import numpy as np

from locus_video.geometry import sample
from locus_video.learning.video.keys import Key
from locus_video.learning.video.moments import Moment
from locus_video.learning.video.sighting import Sighting
from locus_video.model.glimpse import Glimpse
from locus_video.records import Floats

GLIMPSES = 2  # key frames on each side


class Window:
    """A key frame from elsewhere, such as a hinted one, has no neighbours."""

    def __init__(self) -> None:
        self.keys: list[Key] = []
        self._retired: Key | None = None
        self._bygone: list[Glimpse | None] = []  # latest first, as seen from `_retired`

    @property
    def frames(self) -> int:
        return sum(len(key.stretch) for key in self.keys)

    def add(self, stretch: list[Moment]) -> Key:
        self.keys.append(Key(stretch, self.keys[-1] if self.keys else None))
        return self.keys[-1]

    def retire(self) -> Key:
        self._bygone = [self.keys[0].glimpse, *self._glimpses_before(0)][:GLIMPSES]
        self._retired = self.keys.pop(0)
        return self._retired

    def neighbours(self, key: Key, reach: int) -> Iterator[tuple[Sighting, Floats]]:
        """The sightings up to `reach` key frames away, and where this one's pixels lie in each."""
        if key not in self.keys:
            return
        row = [self._retired, *self.keys] if self._retired else self.keys
        i = row.index(key)
        earlier = [(row[j - 1], row[j].backs[-1]) for j in range(i, max(i - reach, 0), -1)]
        later = [(other, other.from_before) for other in row[i + 1 : i + 1 + reach]]
        for side in (earlier, later):
            chained = accumulate((step for _, step in side), lambda at, step: sample(step, at))
            for (other, _), places in zip(side, chained, strict=True):
                if other.sighting:
                    yield other.sighting, places

    def carried(self, key: Key, values: Callable[[Sighting], Floats]) -> Floats:
        """The sum of the two nearest sightings' `values`, moved onto `key` along the flow."""
        moved = (sample(values(other), places, 0.0) for other, places in self.neighbours(key, 1))
        return sum(moved, np.zeros_like(key.moment.motion))

    def glimpses(self, key: Key, after: int) -> list[Glimpse]:
        """Those of the key frames before this one, and of so many `after` it."""
        if key not in self.keys:
            return []
        i, camera = self.keys.index(key), np.eye(3)
        found = self._glimpses_before(i)
        for other in self.keys[i + 1 : i + 1 + after]:
            camera = other.camera_before @ camera
            found.append((glimpse := other.glimpse) and glimpse.after(camera))
        return [glimpse for glimpse in found if glimpse]

    def _glimpses_before(self, i: int) -> list[Glimpse | None]:
        found, camera = [], np.linalg.inv(self.keys[i].camera_before)
        for other in self.keys[:i][::-1][:GLIMPSES]:
            found.append((glimpse := other.glimpse) and glimpse.after(camera))
            camera = np.linalg.inv(other.camera_before) @ camera
        found += [glimpse and glimpse.after(camera) for glimpse in self._bygone]
        return found[:GLIMPSES]
