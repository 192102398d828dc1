"""Makes a steadily advancing time out of a stream's timestamps."""

import av.container
from av.format import Flags

# In broadcast streams a longer step than this is a reset of the clock, not a held picture.
LONGEST_BROADCAST_STEP = 10.0


class Clock:
    """Bridges missing timestamps and the jumps in recordings that were joined end to end."""

    def __init__(self, container: av.container.InputContainer) -> None:
        self._may_reset = Flags.ts_discont in Flags(container.format.flags)
        self._shift = 0.0
        self._last: float | None = None
        self._due = 0.0

    def time_of(self, stamp: float | None, duration: float) -> float:
        """Return the time of the next frame or packet, which is always after the last one's."""
        time = self._due if stamp is None else stamp + self._shift
        if self._last is not None:
            step = time - self._last
            if self._may_reset and not -0.5 < step < LONGEST_BROADCAST_STEP:
                self._shift += self._due - time
                time = self._due
            elif step <= 0:
                # A stray stamp: squeeze it in, so that later ones keep their own times.
                time = self._last + duration / 8
        self._last, self._due = time, time + duration
        return time
